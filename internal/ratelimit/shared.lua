-- Rate.take, on Redis's clock and in microseconds, with a pause in front of it.
-- ARGV: interval (negative takes nothing), slack, pause to begin.
-- Returns the wait for a token and what is left of the pause.
local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]
local interval, slack, pause = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])

local state = redis.call('HMGET', KEYS[1], 'full_at', 'paused_until')
local full_at = math.max(tonumber(state[1] or 0), now)
local paused_until = math.max(tonumber(state[2] or 0), now + pause)
local wait = math.max(full_at - slack, paused_until) - now

local taken = interval >= 0 and wait == 0
if taken then
  full_at = full_at + interval
end
if taken or pause > 0 then
  redis.call('HSET', KEYS[1], 'full_at', string.format('%.0f', full_at), 'paused_until', string.format('%.0f', paused_until))
  redis.call('PEXPIRE', KEYS[1], math.ceil((math.max(full_at, paused_until) - now) / 1000) + 1000)
end
return { wait, paused_until - now }
