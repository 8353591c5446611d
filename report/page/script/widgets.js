// Small parts that every kind of report uses. None says anything by colour alone.

/** @typedef {'good' | 'bad' | 'caution' | 'plain'} Tone */
/** @typedef {{source: Source, checked_on_hardware: Maybe<boolean>}} Provenance */

/** @param {Tone} tone @param {string} text */
function badge(tone, text) {
  return span(`badge ${tone}${text.length > 12 ? ' wordy' : ''}`, text);
}

/** @param {Provenance} provenance */
function sourceBadge({ source, checked_on_hardware: checked }) {
  if (source === 'measured') return span('source measured', 'Measured');
  return span('source simulated', checked ? 'Simulated' : 'Simulated, not checked on hardware');
}

/** For what is known of users' own programs only by tracing them. @param {Result} result */
function gpuSideBadges(result) {
  return result.parts?.traced ? [sourceBadge(result), badge('plain', 'traced part')] : sourceBadge(result);
}

/** @param {string} status @param {Maybe<boolean>} met @param {boolean} expected The failure. */
function outcomeBadge(status, met, expected = false) {
  if (expected && met === null) return badge('plain', `${status}, as expected`);
  if (status !== 'ok') return badge('bad', status);
  if (met === null) return badge('plain', 'no SLO');
  return met ? badge('good', 'SLO met') : badge('bad', 'SLO missed');
}

const MOST_OPEN_WARNINGS = 4;

/** The first few, and the rest folded away. @param {string[]} warnings */
function warningList(warnings) {
  const folded = warnings.length > MOST_OPEN_WARNINGS + 1 ? warnings.slice(MOST_OPEN_WARNINGS) : [];
  return [
    list('notes caution', warnings.slice(0, warnings.length - folded.length)),
    folded.length > 0 &&
      element(
        'details',
        {},
        element('summary', {}, `${folded.length} more warnings`),
        list('notes caution', folded),
      ),
  ];
}

/** @param {string} name A colour. @param {string} shape */
function swatch(name, shape = '') {
  const made = span(`swatch ${shape}`);
  made.style.setProperty('--colour', `var(--${name})`);
  return made;
}

/** @param {string} name @param {number} index */
function tenantName(name, index) {
  return span('name', swatch(seriesColour(index)), name);
}

/** @param {[HTMLElement, string][]} entries */
function legend(entries) {
  return div(
    'legend',
    entries.map((entry) => span('name', entry)),
  );
}

/** @param {{share: number, colour: string, title: string, shape?: string}[]} parts */
function stackedBar(parts) {
  const pieces = parts
    .filter((part) => part.share > 0)
    .map((part) => {
      const piece = swatch(part.colour, part.shape);
      piece.style.width = `${100 * Math.min(part.share, 1)}%`;
      piece.title = part.title;
      return piece;
    });
  return element(
    'div',
    { class: 'bar', role: 'img', 'aria-label': parts.map((part) => part.title).join(', ') },
    pieces,
  );
}

/** @param {[string, string, string?][]} figures Each with its name, value and remark. */
function tiles(figures) {
  return element(
    'dl',
    { class: 'tiles' },
    figures.map(([name, value, remark]) =>
      div(
        'tile',
        element('dt', {}, name),
        element('dd', { class: 'value' }, value),
        remark && element('dd', { class: 'hint' }, remark),
      ),
    ),
  );
}

/**
 * Every section repeats where its figures come from, so that a screenshot of it alone cannot mislead.
 * @param {string} title @param {Child | Child[]} source @param {...(Child | Child[])} content
 */
function section(title, source, ...content) {
  const id = title.toLowerCase().replaceAll(' ', '-');
  return element('section', { id }, element('header', {}, element('h2', {}, title), source), ...content);
}

/**
 * The top of the page.
 * @param {{name: string, answer: string, tone: Tone, source: Child | Child[], facts: string[]}} top
 * @param {...(Child | Child[])} content
 */
function firstScreen({ name, answer, tone, source, facts }, ...content) {
  document.title = `${name} · cotenant`;
  return element(
    'section',
    { id: 'answer', class: tone },
    element('p', { class: 'eyebrow' }, name),
    element('h1', {}, answer),
    element(
      'p',
      { class: 'facts' },
      source,
      facts.map((fact) => span('', fact)),
    ),
    ...content,
  );
}

/** The first `most` in a grid, and a button for the rest: a thousand charts would stall the page.
 * @template Item
 * @param {Item[]} items @param {number} most @param {(item: Item) => HTMLElement} show
 */
function gallery(items, most, show) {
  const grid = div('grid', items.slice(0, most).map(show));
  const showAll = () => {
    grid.append(...items.slice(grid.childElementCount).map(show));
    more.remove();
  };
  const more = button(`Show all ${items.length}`, showAll);
  addEventListener('unfold', showAll);
  return div('', grid, items.length > most && more);
}
