package meter

import (
	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// priced returns usage with its cost, or marked as having no known cost.
func priced(usage *eventsv1.Usage, price *eventsv1.Price) *eventsv1.Usage {
	usage = proto.CloneOf(usage)
	if price == nil {
		usage.UnpricedTokens = usage.GetInputTokens() + usage.GetOutputTokens()
		return usage
	}
	plain, perMillion := usage.GetInputTokens(), float64(usage.GetOutputTokens())*price.GetOutput()
	if price.CacheRead != nil {
		plain -= usage.GetCacheReadTokens()
		perMillion += float64(usage.GetCacheReadTokens()) * price.GetCacheRead()
	}
	if price.CacheWrite != nil {
		plain -= usage.GetCacheWriteTokens()
		perMillion += float64(usage.GetCacheWriteTokens()) * price.GetCacheWrite()
	}
	usage.CostUsd = (perMillion + float64(max(plain, 0))*price.GetInput()) / 1e6
	return usage
}
