#!/usr/bin/env bash
# Writes the files of docs/corrections.md into the current folder.
set -euo pipefail

# transfers ROW: a file with that row for each shop, whose number stands for &.
transfers() {
  echo id,from,to,amount,currency,time
  seq 400 | sed "s/.*/$1/"
}

{
  printf '%s\n' id,currency,timezone,type bank,USD,UTC,asset fees,USD,UTC,income
  seq 400 | sed 's/.*/shop-&,USD,UTC,liability/'
} >accounts.csv
transfers 'deposit-&,bank,shop-&,100.00,USD,2026-03-01T12:00:00Z' >deposits.csv
transfers 'fee-&,shop-&,fees,25.00,USD,2026-03-08T02:00:00Z' >fees.csv
transfers 'fee-&,shop-&,fees,2.50,USD,2026-03-08T02:00:00Z' >right-fees.csv
transfers 'sale-&,bank,shop-&,40.00,USD,2026-03-08T07:00:00Z' >later.csv
