"""Saves a run's table again, as other programs do."""

import csv
import io

import numpy as np


def cells(text):
    return list(csv.reader(text.splitlines()))


def joined(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def savetxt(text, **options):
    header, *rows = cells(text)
    saved = io.StringIO()
    values = [[float(cell or "nan") for cell in row] for row in rows]
    np.savetxt(saved, values, header=",".join(header), **options)
    return saved.getvalue()


def german_spreadsheet(text):
    rows = [[cell.replace(".", ",").replace("e-", "E-") for cell in row] for row in cells(text)]
    return "\ufeffsep=;\r\nMy run;;\r\n" + joined(rows, delimiter=";") + ";;\r\n"


def r_write_csv(text):
    header, *rows = cells(text)
    numbered = ([i + 1, *(cell or "NA" for cell in row)] for i, row in enumerate(rows))
    return joined([["", *header], *numbered], quoting=csv.QUOTE_ALL)


#: Each keeps every value of the table.
FORMS = {
    "savetxt": lambda text: savetxt(text, delimiter=","),
    "savetxt with spaces": savetxt,
    "carriage returns": lambda text: text.replace("\n", "\r"),
    "german spreadsheet": german_spreadsheet,
    "write.csv": r_write_csv,
    "time first": lambda text: joined([row[1], row[0], *row[2:]] for row in cells(text)),
    "tabs and capitals": lambda text: text.replace(",", "\t").upper(),
}
