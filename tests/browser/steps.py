import re

from tests.samples import PASSWORD


def submit_account(page, address, name):
    page.goto(address)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button").click()


def open_page(page, title):
    page.get_by_role("banner").get_by_role("link", name=re.compile(f"{title}$")).click()
    page.get_by_role("heading", name=title, exact=True).wait_for()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def concept(page, label):
    return page.get_by_role("treeitem", name=label, exact=True)


def upload(page, files):
    payload = [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]
    page.locator("input[type=file]").set_input_files(payload)
