package gateway

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/gateway/internal/trigger"
)

func (o operations) ListTriggers(ctx context.Context, request *servicev1.ListTriggersRequest) (*servicev1.ListTriggersResponse, error) {
	who, err := o.gateway.callerOf(ctx, request)
	if err = cmp.Or(err, o.needServer()); err != nil {
		return nil, err
	}
	response := &servicev1.ListTriggersResponse{}
	for _, name := range slices.Sorted(maps.Keys(who.namespace.Triggers)) {
		declared := who.namespace.Triggers[name]
		listed := &servicev1.Trigger{Name: name, Pipeline: declared.Pipeline, Subject: declared.Subject, Problem: o.triggers.Problem(who.namespace.Name, name)}
		if declared.Subject == "" {
			listed.Path = trigger.Path(who.namespace.Name, name)
		}
		response.Triggers = append(response.Triggers, listed)
	}
	response.Failed, err = o.triggers.Failed(ctx, who.namespace.Name)
	return response, err
}

type aboutDelivery interface {
	namespaced
	trigger.Named
}

func (o operations) kept(ctx context.Context, request aboutDelivery) (namespace string, _ *servicev1.Delivery, err error) {
	namespace, err = namespaceOf(request)
	if err = cmp.Or(err, o.needServer()); err != nil {
		return "", nil, err
	}
	delivery, err := o.triggers.Kept(ctx, namespace, request)
	return namespace, delivery, err
}

func (o operations) GetDelivery(ctx context.Context, request *servicev1.GetDeliveryRequest) (*servicev1.GetDeliveryResponse, error) {
	_, delivery, err := o.kept(ctx, request)
	return &servicev1.GetDeliveryResponse{Delivery: delivery}, err
}

func (o operations) RetryDelivery(ctx context.Context, request *servicev1.RetryDeliveryRequest) (*servicev1.RetryDeliveryResponse, error) {
	namespace, delivery, err := o.kept(ctx, request)
	if err != nil {
		return nil, err
	}
	id, err := o.triggers.Retry(ctx, namespace, delivery)
	return &servicev1.RetryDeliveryResponse{LoopId: id}, err
}

func (o operations) DropDelivery(ctx context.Context, request *servicev1.DropDeliveryRequest) (*servicev1.DropDeliveryResponse, error) {
	namespace, delivery, err := o.kept(ctx, request)
	if err == nil {
		err = o.triggers.Drop(ctx, namespace, delivery)
	}
	return &servicev1.DropDeliveryResponse{}, err
}
