// Values that outlast a reload of this tab.

class Kept {
  constructor(...key) {
    this.key = JSON.stringify(key);
  }

  get() {
    return JSON.parse(sessionStorage.getItem(this.key));
  }

  set(value) {
    sessionStorage.setItem(this.key, JSON.stringify(value));
  }

  clear() {
    sessionStorage.removeItem(this.key);
  }
}
