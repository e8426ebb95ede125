# make WORKBOOK ROWS: writes the input, with openpyxl.  read WORKBOOK PARQUET: what a user of pandas would write.
import datetime as dt
import os
import random
import sys

action, workbook, last = sys.argv[1:]

if action == 'read':
    import pandas

    pandas.read_excel(workbook).to_parquet(last)
else:
    from openpyxl import Workbook

    pick = random.Random(17)
    book = Workbook(write_only=True)
    sheet = book.create_sheet('Orders')
    sheet.append(['order_id', 'customer', 'sku', 'quantity', 'price', 'ordered_at', 'status', 'note', 'country', 'vat'])
    for row in range(int(last)):
        sheet.append([
            row,
            f'Customer {pick.randrange(50_000)}',
            f'SKU-{pick.randrange(5000)}',
            pick.randrange(1, 20),
            pick.randrange(100_000) / 100,
            dt.datetime(2026, 1, 1) + dt.timedelta(seconds=pick.randrange(30_000_000)),
            pick.choice(['open', 'paid', 'shipped']),
            f'Grüße zur Bestellung {row}',
            pick.choice(['DE', 'FR', 'NO']),
            pick.randrange(2500) / 100,
        ])
    book.save(workbook + '.draft')
    os.rename(workbook + '.draft', workbook)
