// Each script is one atomic step. ARGV[1] is always the prefix of the ledger's keys.
// A run is a hash. Its place stands in sorted sets with equal scores, which Redis orders by their text.

/** Compare and set, for any number of runs and records. An empty revision or text stands for none. */
export const COMMIT = `
local p, read, written = ARGV[1], cjson.decode(ARGV[2]), cjson.decode(ARGV[3])
for _, run in ipairs(read.runs) do
  if (redis.call('HGET', p .. 'run:' .. run.id, 'revision') or '') ~= run.revision then return 0 end
end
for _, record in ipairs(read.records) do
  if (redis.call('HGET', p .. record.kind, record.key) or '') ~= record.text then return 0 end
end
for _, record in ipairs(written.records) do
  if record.text == '' then redis.call('HDEL', p .. record.kind, record.key) else redis.call('HSET', p .. record.kind, record.key, record.text) end
end
for _, run in ipairs(written.runs) do
  local key, job = p .. 'run:' .. run.id, run.job
  local before = redis.call('HGET', key, 'status')
  redis.call('HINCRBY', key, 'revision', 1)
  redis.call('HSET', key, 'summary', run.summary, 'detail', run.detail, 'status', run.status, 'job', job, 'dataset', run.dataset)
  if before ~= run.status then
    if before then redis.call('ZREM', p .. 'runs:status:' .. before, run.place) end
    for _, index in ipairs({'all', 'job:' .. job, 'dataset:' .. run.dataset, 'status:' .. run.status}) do redis.call('ZADD', p .. 'runs:' .. index, 0, run.place) end
    if run.open then
      redis.call('ZADD', p .. 'open:' .. job, 0, run.turn)
      redis.call('SADD', p .. 'open-jobs', job)
    else
      redis.call('ZREM', p .. 'open:' .. job, run.turn)
      if redis.call('ZCARD', p .. 'open:' .. job) == 0 then redis.call('SREM', p .. 'open-jobs', job) end
    end
  end
  redis.call('PUBLISH', p .. 'changes', run.summary)
end
return 1`;

/** Walks the smallest of the filter's indexes, and keeps what stands in the others too. */
export const LIST_RUNS = `
local p, high, low, limit = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4])
local indexes = {}
for i = 5, #ARGV do indexes[#indexes + 1] = p .. 'runs:' .. ARGV[i] end
table.sort(indexes, function(a, b) return redis.call('ZCARD', a) < redis.call('ZCARD', b) end)
local found = {}
while #found < limit do
  local places = redis.call('ZREVRANGEBYLEX', indexes[1], high, low, 'LIMIT', 0, 500)
  if #places == 0 then break end
  high = '(' .. places[#places]
  for i = 2, #indexes do
    if #places == 0 then break end
    local scores, kept = redis.call('ZMSCORE', indexes[i], unpack(places)), {}
    for j, place in ipairs(places) do if scores[j] then kept[#kept + 1] = place end end
    places = kept
  end
  for _, place in ipairs(places) do
    if #found < limit then found[#found + 1] = redis.call('HGET', p .. 'run:' .. string.match(place, '[^|]*$'), 'summary') end
  end
end
return found`;

export const READ_SUMMARIES = `
local found = {}
for i = 2, #ARGV do found[i - 1] = redis.call('HGET', ARGV[1] .. 'run:' .. ARGV[i], 'summary') end
return found`;

export const PRUNE_RUNS = `
local p, status, before = unpack(ARGV)
local places = redis.call('ZRANGEBYLEX', p .. 'runs:status:' .. status, '-', '(' .. before, 'LIMIT', 0, 500)
for _, place in ipairs(places) do
  local id = string.match(place, '[^|]*$')
  local run = redis.call('HMGET', p .. 'run:' .. id, 'job', 'dataset')
  for _, index in ipairs({'all', 'job:' .. run[1], 'dataset:' .. run[2], 'status:' .. status}) do redis.call('ZREM', p .. 'runs:' .. index, place) end
  redis.call('DEL', p .. 'run:' .. id, p .. 'log:' .. id)
end
return #places`;

export const RELABEL_JOBS = `
local p, from, to = unpack(ARGV)
local jobs = redis.call('HGETALL', p .. 'job')
for i = 1, #jobs, 2 do
  if string.sub(jobs[i + 1], 1, #from) == from then redis.call('HSET', p .. 'job', jobs[i], to .. string.sub(jobs[i + 1], #from + 1)) end
end`;
