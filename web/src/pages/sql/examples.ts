/** A first query for each view. */
export const examples = {
  records: `SELECT source, day, currency, count(*) AS payments, sum(amount) AS total
FROM records
GROUP BY ALL
ORDER BY day DESC, source, currency`,
  matches: "SELECT * FROM matches LIMIT 100",
  items: "SELECT leg, kind, count(*) AS items FROM items GROUP BY ALL ORDER BY ALL",
  breaks: `SELECT leg, kind, currency, count(*) AS breaks, sum(remaining) AS remaining
FROM breaks
WHERE state = 'open'
GROUP BY ALL
ORDER BY ALL`,
  files: "SELECT * FROM files ORDER BY id DESC LIMIT 100",
  entries: "SELECT * FROM entries ORDER BY number DESC LIMIT 100",
  statements: "SELECT * FROM statements ORDER BY day DESC, account LIMIT 100",
  swap_lines: "SELECT day, symbol, currency, sum(amount) AS swap FROM swap_lines GROUP BY ALL ORDER BY ALL",
};
