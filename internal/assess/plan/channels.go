package plan

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// suggestChannel names another channel that has an upgrade for a bundle, the default one if it can.
// If the operator's own is gone, one that ends at the bundle will do.
func (p *planner) suggestChannel(offer Offer, from catalog.Bundle, gone bool) {
	names := []string{offer.Package.DefaultChannel}
	for _, channel := range slices.Backward(offer.Package.Channels) {
		names = append(names, channel.Name)
	}
	ending, unpinnable := "", ""
	for _, name := range names {
		operator := *p.Operator
		operator.Channels = []string{name}
		trial := planner{Request: p.Request}
		trial.Operator = &operator
		switch c, err := trial.choicesIn(offer, from); {
		case err != nil:
		case p.Operator.OLM == result.V1 && !c.canPin(from): // OLM would take an upgrade that was not checked
			unpinnable = name
		case len(c.from(from.Name)) > 0:
			p.switchTo(name, from, "The channel "+name+" offers an upgrade from "+from.Name+". Its upgrades were not checked, so ")
			return
		case gone && ending == "" && c.head == from.Name:
			ending = name
		}
	}
	if ending != "" {
		p.switchTo(ending, from, "The channel "+ending+" has "+from.Name+" as its head. Nothing that it gains later has been checked, so ")
		return
	}
	if unpinnable != "" {
		p.remedy("The channel " + unpinnable + " has another build of " + from.Version + ", and no version range can tell the two apart. Check that upgrade with catalog-audit diff before you switch")
	} else if p.Operator.Range == "" { // or else the range may be all that is in the way
		p.remedy("No channel has an upgrade from " + from.Name + " that OLM can take. Ask the operator's publisher for one")
	}
}

func (p *planner) switchTo(channel string, from catalog.Bundle, because string) {
	if p.Operator.OLM == result.V1 {
		p.remedy(because+"pin the version as you switch. Lift the pin once catalog-audit path accepts the upgrades", p.Kubectl.PinInChannel(p.extension(), from.Version, channel))
		return
	}
	p.channelSwitch = p.Kubectl.ApproveManually(p.subscription(), channel)
	p.remedy(because+"switch with manual approval, and audit again", p.channelSwitch)
}
