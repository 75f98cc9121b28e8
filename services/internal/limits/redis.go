package limits

import (
	"context"
	"net/url"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

// redisStore does what memoryStore does. Each script touches one key, so it
// works on a Cluster, and each key expires once it says nothing.
//
// redis_rate would not serve: a model's tokens are known only once they are
// spent, and it cannot go into debt.
type redisStore struct{ client redis.UniversalClient }

func redisKey(kind string, key Key) []string {
	return []string{"agentloop:" + kind + ":" + url.QueryEscape(key.Namespace) + ":" + url.QueryEscape(key.Name)}
}

var drawScript = redis.NewScript(`
local rate, amount, most, now = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local last = redis.call('HMGET', KEYS[1], 'used', 'at')
local last_used, last_at = tonumber(last[1]) or 0, tonumber(last[2]) or 0
local at = math.max(now, last_at)
local used = math.max(last_used - (at - last_at) * rate / 60000, 0) + amount
if amount > 0 and used <= most then
	redis.call('HSET', KEYS[1], 'used', used, 'at', at)
	redis.call('PEXPIRE', KEYS[1], math.min(math.ceil(used / rate * 60000) + 60000, 1e11))
end
return string.format('%.17g', used)`)

func (r redisStore) draw(ctx context.Context, rate Rate, amount, most float64, now time.Time) (float64, error) {
	return drawScript.Run(ctx, r.client, redisKey("rate", rate.Key), rate.PerMinute, amount, most, now.UnixMilli()).Float64()
}

var extendScript = redis.NewScript(`
local wanted, now = tonumber(ARGV[1]), tonumber(ARGV[3])
local current = redis.call('HMGET', KEYS[1], 'until', 'cause')
if wanted > math.max(tonumber(current[1]) or 0, now) then
	redis.call('HSET', KEYS[1], 'until', ARGV[1], 'cause', ARGV[2])
	redis.call('PEXPIRE', KEYS[1], wanted - now + 60000)
	return {ARGV[1], ARGV[2]}
end
return {current[1] or '0', current[2] or ''}`)

func (r redisStore) extend(ctx context.Context, key Key, wanted CoolDown, now time.Time) (CoolDown, error) {
	current, err := extendScript.Run(ctx, r.client, redisKey("cool-down", key), wanted.Until.UnixMilli(), wanted.Cause, now.UnixMilli()).StringSlice()
	if err != nil {
		return CoolDown{}, err
	}
	until, err := strconv.ParseInt(current[0], 10, 64)
	if err != nil || until <= now.UnixMilli() {
		return CoolDown{}, err
	}
	return CoolDown{time.UnixMilli(until), current[1]}, nil
}
