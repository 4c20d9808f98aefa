package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/operator-framework/operator-registry/pkg/configmap"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"
)

// unpackLimit is the default of `opm alpha bundle extract`, which OLM's Job runs.
const unpackLimit = 1 << 20

// standInForPods does what the pods of Jobs and Deployments would. Errors are
// dropped: a write that loses a race is followed by another event.
func (c *Cluster) standInForPods(ctx context.Context) error {
	factory := informers.NewSharedInformerFactory(c.Kube, 0)
	_, jobs := factory.Batch().V1().Jobs().Informer().AddEventHandler(onChange(func(job *batchv1.Job) { c.finish(ctx, job) }))
	_, deployments := factory.Apps().V1().Deployments().Informer().AddEventHandler(onChange(func(d *appsv1.Deployment) { c.rollOut(ctx, d) }))
	factory.Start(ctx.Done())
	return errors.Join(jobs, deployments)
}

func onChange[T any](handle func(T)) cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { handle(object.(T)) },
		UpdateFunc: func(_, object any) { handle(object.(T)) },
	}
}

// finish ends an unpack Job. A failure carries the text that the pod would log.
func (c *Cluster) finish(ctx context.Context, job *batchv1.Job) {
	if len(job.Status.Conditions) > 0 {
		return
	}
	job, now := job.DeepCopy(), metav1.Now()
	job.Status.StartTime = &now
	conditions, reason, message := []batchv1.JobConditionType{batchv1.JobSuccessCriteriaMet, batchv1.JobComplete}, batchv1.JobReasonCompletionsReached, ""
	if err := c.unpack(job); err != nil {
		conditions, reason, message = []batchv1.JobConditionType{batchv1.JobFailureTarget, batchv1.JobFailed}, batchv1.JobReasonBackoffLimitExceeded, err.Error()
	} else {
		job.Status.CompletionTime = &now
	}
	for _, condition := range conditions {
		job.Status.Conditions = append(job.Status.Conditions, batchv1.JobCondition{
			Type: condition, Status: corev1.ConditionTrue, Reason: reason, Message: message, LastTransitionTime: now,
		})
	}
	_, _ = c.Kube.BatchV1().Jobs(job.Namespace).UpdateStatus(ctx, job, metav1.UpdateOptions{})
}

// unpack fills the Job's ConfigMap with opm's own code.
func (c *Cluster) unpack(job *batchv1.Job) error {
	environment := job.Spec.Template.Spec.Containers[0].Env
	image := environment[slices.IndexFunc(environment, func(v corev1.EnvVar) bool { return v.Name == configmap.EnvContainerImage })].Value
	folder, served := c.folders.Load(image)
	if !served {
		return fmt.Errorf("no folder holds the image %s", image)
	}
	return configmap.NewConfigMapLoaderWithClient(job.Name, job.Namespace, folder.(string)+"/", true, c.Kube).Populate(unpackLimit)
}

func (c *Cluster) rollOut(ctx context.Context, deployment *appsv1.Deployment) {
	if deployment.Status.ObservedGeneration == deployment.Generation {
		return
	}
	deployment = deployment.DeepCopy()
	replicas := *deployment.Spec.Replicas
	deployment.Status = appsv1.DeploymentStatus{
		ObservedGeneration: deployment.Generation,
		Replicas:           replicas, UpdatedReplicas: replicas, ReadyReplicas: replicas, AvailableReplicas: replicas,
		Conditions: []appsv1.DeploymentCondition{{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionTrue}},
	}
	_, _ = c.Kube.AppsV1().Deployments(deployment.Namespace).UpdateStatus(ctx, deployment, metav1.UpdateOptions{})
}
