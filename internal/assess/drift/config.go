package drift

import (
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/operators/olm/overrides/inject"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

// configured applies a Subscription's config to a copy of a CSV's Deployments, with OLM's own code. That
// passes over init containers, takes nothing out of a list, and leaves an annotation that is set already.
func configured(spec *Spec, config *v1alpha1.SubscriptionConfig) *Spec {
	if config == nil {
		return spec
	}
	spec = spec.DeepCopy()
	deployments := spec.InstallStrategy.StrategySpec.DeploymentSpecs
	for i := range deployments {
		d := &appsv1.Deployment{Spec: deployments[i].Spec}
		pod := &d.Spec.Template.Spec
		// These fail only if they are given nil to change.
		_ = inject.InjectEnvIntoDeployment(pod, config.Env)
		_ = inject.InjectEnvFromIntoDeployment(pod, config.EnvFrom)
		_ = inject.InjectVolumesIntoDeployment(pod, config.Volumes)
		_ = inject.InjectVolumeMountsIntoDeployment(pod, config.VolumeMounts)
		_ = inject.InjectTolerationsIntoDeployment(pod, config.Tolerations)
		_ = inject.InjectResourcesIntoDeployment(pod, config.Resources)
		_ = inject.InjectNodeSelectorIntoDeployment(pod, config.NodeSelector)
		_ = inject.OverrideDeploymentAffinity(pod, config.Affinity.DeepCopy())
		_ = inject.InjectAnnotationsIntoDeployment(d, config.Annotations)
		deployments[i].Spec = d.Spec
	}
	return spec
}

// configLike has all that a config can say of the pod and the container to which a setting belongs.
func configLike(spec *Spec, s Setting) *v1alpha1.SubscriptionConfig {
	deployments := spec.InstallStrategy.StrategySpec.DeploymentSpecs
	at := slices.IndexFunc(deployments, func(d v1alpha1.StrategyDeploymentSpec) bool { return d.Name == s.Deployment })
	if at < 0 {
		return nil
	}
	template := &deployments[at].Spec.Template
	pod := &template.Spec
	config := &v1alpha1.SubscriptionConfig{
		Annotations: template.Annotations, Volumes: pod.Volumes, Tolerations: pod.Tolerations, NodeSelector: pod.NodeSelector, Affinity: pod.Affinity,
	}
	if i := slices.IndexFunc(pod.Containers, func(c corev1.Container) bool { return c.Name == s.Container }); i >= 0 {
		c := &pod.Containers[i]
		config.Env, config.EnvFrom, config.VolumeMounts, config.Resources = c.Env, c.EnvFrom, c.VolumeMounts, &c.Resources
	}
	return config
}
