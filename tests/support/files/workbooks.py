import io

from openpyxl import Workbook


def workbook(**sheets):
    """Each sheet is a list of rows. A cell is a value, or a value and its number format."""
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for number, row in enumerate(rows, 1):
            for column, given in enumerate(row, 1):
                value, *number_format = given if isinstance(given, tuple) else [given]
                cell = sheet.cell(number, column, value)
                if number_format:
                    cell.number_format = number_format[0]
    book.save(file := io.BytesIO())
    return file.getvalue()
