-- For wrk: posts transfers from the account "hot", and writes down what was acknowledged.
-- Arguments: the transfers in each request, the number of other accounts, and the file to write.
local size, shops, acknowledged
local sent, batches = 0, {}

local function transfer(id)
  return string.format('{"id":"%s","from":"hot","to":"shop%d","amount":"%d.%02d","currency":"USD"}',
                       id, math.random(0, shops - 1), math.random(1, 2500), math.random(0, 99))
end

function init(args)
  size, shops, acknowledged = tonumber(args[1]), tonumber(args[2]), io.open(args[3], "w")
  acknowledged:setvbuf("line")
  -- Each batch is one of these, cut where its number goes, so that the client takes little of the machine.
  for batch = 1, size > 1 and 200 or 0 do
    local items, pieces = {}, {}
    for item = 1, size do items[item] = transfer(string.format("t@-%04d", item)) end
    for piece in ('{"items":[' .. table.concat(items, ",") .. "]}"):gmatch("[^@]+") do pieces[#pieces + 1] = piece end
    batches[batch] = pieces
  end
end

function request()
  sent = sent + 1
  local number = string.format("%09d", sent)
  if size == 1 then return wrk.format("POST", "/v1/transfers", nil, transfer("t" .. number)) end
  return wrk.format("POST", "/v1/transfer-batches", nil, table.concat(batches[1 + sent % #batches], number))
end

function response(status, _, body)
  acknowledged:write(status, ",", body:match('"id": "(%w+)"') or "", "\n")
end

function done(summary, latency)
  print(string.format("result %d %d %d %d", summary.requests, summary.duration, latency:percentile(50), latency:percentile(99)))
end
