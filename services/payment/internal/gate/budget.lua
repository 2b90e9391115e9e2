-- schedule.take, on Redis's clock and in microseconds. schedule.go explains it.
-- KEYS: the schedule, the caller's ticket.
-- Returns the wait, whether the caller was left without a ticket, and what is left of the pause and the queue.
local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]
local lane = ARGV[1]
local interval, gap, slack, cost = tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5])
local max_wait, pause, spare_spread, ticket_life = tonumber(ARGV[6]), tonumber(ARGV[7]), tonumber(ARGV[8]), tonumber(ARGV[9])

local state = redis.call('HMGET', KEYS[1], 'full_at', 'paused_until', 'queue_end', 'retry_end', 'spare_end')
local full_at = math.max(tonumber(state[1] or 0), now)
local paused_until = math.max(tonumber(state[2] or 0), now + pause)
local queue_end, retry_end, spare_end = tonumber(state[3] or 0), tonumber(state[4] or 0), tonumber(state[5] or 0)
local ready = math.max(full_at - slack, paused_until)

local function whole(n) return string.format('%.0f', n) end
local function lifetime(ends) return whole(math.ceil((ends - now + ticket_life) / 1000)) end

local function answer(at, unticketed)
  return { at - now, unticketed, paused_until - now, math.max(queue_end - now, 0) }
end

local function commit(at)
  redis.call('HSET', KEYS[1], 'full_at', whole(full_at), 'paused_until', whole(paused_until),
    'queue_end', whole(queue_end), 'retry_end', whole(retry_end), 'spare_end', whole(spare_end))
  redis.call('PEXPIRE', KEYS[1], lifetime(math.max(full_at, paused_until, queue_end)))
  return answer(at, 0)
end

local function issue(slot)
  queue_end = math.max(queue_end, slot)
  redis.call('SET', KEYS[2], whole(slot), 'PX', lifetime(slot))
  return commit(slot)
end

if lane == 'prepaid' then
  if pause > 0 then return commit(paused_until) end
  return answer(paused_until, 0)
end

local busy = ready > now or queue_end > now
local ticket = lane ~= 'spare' and redis.call('GET', KEYS[2])
local slot = ticket and tonumber(ticket)
if lane == 'spare' and busy then
  local free = math.max(ready, queue_end)
  spare_end = math.min(math.max(free, spare_end + gap), free + spare_spread)
  return commit(spare_end)
elseif slot and slot > now then
  return answer(slot, 0)
elseif lane == 'queued' and not slot and busy then
  slot = math.max(ready, queue_end + gap)
  if slot - now > max_wait then return answer(slot, 1) end
  return issue(slot)
elseif ready > now then
  retry_end = math.max(ready, retry_end + gap)
  return issue(retry_end)
end

if slot then redis.call('DEL', KEYS[2]) end
full_at = full_at + cost * interval
return commit(now)
