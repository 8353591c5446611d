/** The part of the run that the timeline and the view of SMs show. It sends `change`, and `choose`. */
class TimeWindow extends EventTarget {
  static NARROWEST_US = 1;

  /** @param {number} end Of the run. */
  constructor(end) {
    super();
    this.end = end;
    this.from = 0;
    this.to = end;
    /** @type {Maybe<{from: number, start: number, to: number, replica: number}>} The chosen request. */
    this.chosen = null;
  }

  get width() {
    return this.to - this.from;
  }

  /** @param {number} from @param {number} to */
  show(from, to) {
    const width = Math.min(Math.max(to - from, TimeWindow.NARROWEST_US), this.end);
    this.from = Math.min(Math.max(from, 0), this.end - width);
    this.to = this.from + width;
    this.dispatchEvent(new Event('change'));
  }

  /** @param {number} factor Above 1 widens. @param {number} around */
  zoom(factor, around = this.from + this.width / 2) {
    const scale = Math.max(factor, TimeWindow.NARROWEST_US / this.width);
    this.show(around - (around - this.from) * scale, around + (this.to - around) * scale);
  }

  /** @param {number} share Of the width. */
  pan(share) {
    this.show(this.from + share * this.width, this.to + share * this.width);
  }

  /** @param {number} from @param {number} to @param {number} margin On either side, as a share of the width. */
  frame(from, to, margin) {
    this.show(from - margin * (to - from), to + margin * (to - from));
  }
}
