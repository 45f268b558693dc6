// A review in the making: its ticks, its note, and the steps that can be undone.

const ALTERNATIVES = 4;
const WORTH_SHOWING = 0.05;
const UNDO_STEPS = 100;

class Draft {
  static kept(user, taxonomy, id) {
    return new Kept("draft", user, taxonomy.pk, id);
  }

  constructor(concepts, kept, data) {
    const fresh = { chosen: [], listed: [], steps: [], note: data.review?.note ?? "", replaces: data.review?.pk ?? 0 };
    const saved = kept.get();
    Object.assign(this, { concepts, kept, edited: Boolean(saved) }, fresh, saved);
    const afterMerges = (ids) => [...new Set(ids.map((id) => concepts.merged.get(id) ?? id))];
    const ticked = (this.chosen = afterMerges(this.chosen));
    this.listed = afterMerges(this.listed);
    this.follow(data);
    this.lost = ticked.filter((id) => !this.has(id)).length;
    if (this.lost || this.steps.some((step) => !step.listed.every((id) => concepts.byId.has(id)))) this.steps = [];
  }

  // The reviewer's own ticks win over stored tags, and those over the proposal.
  follow({ suggestions, review, automatic, disputes, requested, retired }) {
    const usable = (id) => this.concepts.byId.has(id) || Object.hasOwn(retired, id);
    const suggested = (wanted) => suggestions.filter(wanted).map((each) => each.id).filter(usable);
    const ticked = this.edited ? this.chosen : (review ?? automatic)?.labels ?? suggested((each) => each.selected);
    // A concept that was asked for is ticked once, and may then be unticked like any other.
    const granted = requested.filter((id) => !this.edited || !this.listed.includes(id));
    this.choose(this.concepts.mostSpecific([...ticked, ...granted].filter(usable)));
    const unticked = suggested((each) => each.confidence >= WORTH_SHOWING && !this.has(each.id));
    const alternatives = this.concepts.mostSpecific(unticked).slice(0, ALTERNATIVES);
    this.listed = [...new Set([...this.listed, ...disputes.flatMap((each) => each.labels), ...alternatives])].filter(usable);
  }

  choose(ids) {
    this.chosen = [...new Set(ids)];
    this.implied = this.concepts.ancestors(this.chosen);
    this.listed = [...new Set([...this.listed, ...this.chosen])];
  }

  has(id) {
    return this.implied.has(id) || this.chosen.includes(id);
  }

  // Unticking a concept also drops what is ticked below it.
  without(id) {
    return this.chosen.filter((other) => other !== id && !this.concepts.ancestors([other]).has(id));
  }

  change(ids, listed = this.listed) {
    this.steps = [...this.steps.slice(1 - UNDO_STEPS), { chosen: this.chosen, listed: this.listed }];
    this.listed = listed;
    this.choose(ids);
    this.keep();
  }

  // The new concept takes the old one's row, unless it has its own.
  swap(old, id, remaining) {
    const inPlace = this.listed.includes(id) ? this.listed : this.listed.map((each) => (each === old ? id : each));
    this.change([...remaining, id], inPlace);
  }

  undo() {
    if (!this.steps.length) return false;
    const { chosen, listed } = this.steps.pop();
    this.listed = listed;
    this.choose(chosen);
    this.keep();
    return true;
  }

  keep() {
    const { chosen, listed, steps, note, replaces } = this;
    this.edited = true;
    this.kept.set({ chosen, listed, steps, note, replaces });
  }
}
