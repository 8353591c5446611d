// Building elements. Strings become text nodes, so users' text is never read as markup.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...(Child | Child[])} children
 */
function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  for (const child of children.flat()) {
    if (child) made.append(child);
  }
  return made;
}

/** @param {string} classes @param {...(Child | Child[])} children */
function div(classes, ...children) {
  return element('div', { class: classes }, ...children);
}

/** @param {string} classes @param {...(Child | Child[])} children */
function span(classes, ...children) {
  return element('span', { class: classes }, ...children);
}

/** @param {...(Child | Child[])} children */
function hint(...children) {
  return element('p', { class: 'hint' }, ...children);
}

/** @param {Child | Child[]} label @param {() => void} act */
function button(label, act) {
  const made = element('button', { type: 'button' }, label);
  made.addEventListener('click', act);
  return made;
}

/** @param {string} classes @param {(Child | Child[])[]} items */
function list(classes, items) {
  return (
    items.length > 0 &&
    element(
      'ul',
      { class: classes },
      items.map((item) => element('li', {}, item)),
    )
  );
}

/** @param {Node} node @returns {boolean} */
function hasLongWord(node) {
  return node instanceof Text ? /\S{17}/.test(node.data) : [...node.childNodes].some(hasLongWord);
}

/** On a phone, shows only the table's deciding columns until it is pressed. @param {HTMLElement} frame */
function columnsButton(frame) {
  frame.classList.add('brief');
  const made = button('More columns', () => {
    made.textContent = frame.classList.toggle('brief') ? 'More columns' : 'Fewer columns';
  });
  made.className = 'more-columns';
  return made;
}

/**
 * A heading that starts with `<` stands over text, the others over figures. A row's first cell names it.
 * @param {string} label
 * @param {(Child | Child[])[]} headings
 * @param {(Child | Child[])[][]} rows A cell may be a `td` already.
 * @param {number[]} [deciding] The columns that a phone shows beside the first, counted from 0. Default: all.
 */
function table(label, headings, rows, deciding) {
  const isText = headings.map((heading) => typeof heading === 'string' && heading.startsWith('<'));
  const isMinor = headings.map((_, column) => column > 0 && deciding?.includes(column) === false);
  /** @param {number} column */
  const style = (column) => ({ class: isText[column] ? 'text' : 'figure' });
  /** @param {HTMLElement[]} cells */
  const row = (cells) => {
    cells.forEach((cell, column) => {
      if (hasLongWord(cell)) cell.classList.add('long');
      cell.classList.toggle('minor', isMinor[column] ?? false);
    });
    return element('tr', {}, cells);
  };
  const head = headings.map((heading, column) =>
    element('th', { scope: 'col', ...style(column) }, isText[column] ? String(heading).slice(1) : heading),
  );
  const body = rows.map((cells) =>
    cells.map((cell, column) => {
      if (cell instanceof HTMLTableCellElement) return cell;
      return column === 0
        ? element('th', { scope: 'row', ...style(0) }, cell)
        : element('td', style(column), cell);
    }),
  );
  const frame = div(
    'scrolls',
    element(
      'table',
      { 'aria-label': label },
      element('thead', {}, row(head)),
      element('tbody', {}, body.map(row)),
    ),
  );
  if (isMinor.includes(true)) frame.append(columnsButton(frame));
  return frame;
}
