// Choosing a slow request: where its time went, and what ran in its place.

/** @typedef {{tenant: number, number: number, from: number, start: number, to: number, blame?: Blame}} ChosenRequest */

/** @param {Result} result @param {ChosenRequest} request */
function requestBlamePanels(result, { tenant, blame }) {
  if (!blame)
    return [hint('The page has the blame of the slowest requests only; requests.csv has that of each.')];
  /** @param {string} title @param {LatencyPart[]} parts */
  const partsTable = (title, parts) =>
    table(
      title,
      [`<${title}`, 'Time', 'Share'],
      parts.map((part) => [
        span('name', swatch(part.colour, part.shape), part.label),
        duration(part.us),
        percent(part.us / blame.latency_us),
      ]),
    );
  const causes = causeParts(result, tenant, blame);
  return [
    causes && partsTable('Caused by', causes),
    partsTable('Where its time went', blameParts(result, tenant, blame)),
  ];
}

/** @param {Result} result @param {Maybe<Run>} run @param {Maybe<TimeWindow>} view */
function requestChooser(result, run, view) {
  const panel = element('div', { id: 'chosen', 'aria-live': 'polite' });
  const choices = div('choices');

  /** @param {ChosenRequest} request */
  function choose(request) {
    const { name, replicas } = result.tenants[request.tenant];
    const replica =
      run?.packed.replicas.findIndex(
        ({ tenant, number }) => tenant === request.tenant && number === request.number,
      ) ?? 0;
    for (const choice of choices.children) choice.ariaPressed = 'false';
    panel.replaceChildren(
      element(
        'h3',
        {},
        `${replicas > 1 ? `${name}[${request.number}]` : name}: ${duration(request.to - request.from)}, due at ${instant(request.from, 1)}`,
      ),
      div('grid', requestBlamePanels(result, request), run && rivalsPanel(run, replica, request)),
    );
    if (!run || !view) return;
    view.chosen = { from: request.from, start: request.start, to: request.to, replica };
    // It can lie past the cut.
    view.end = Math.max(view.end, request.to);
    view.frame(request.from, request.to, 0.25);
    view.dispatchEvent(new Event('choose'));
  }

  /** @param {number} tenant */
  function offer(tenant) {
    choices.replaceChildren(
      ...result.tenants[tenant].slowest_requests.map((slow) => {
        const choice = button(duration(slow.latency_us), () => {
          choose({
            tenant,
            number: slow.replica,
            from: slow.due_us,
            start: slow.start_us,
            to: slow.end_us,
            blame: slow,
          });
          choice.ariaPressed = 'true';
        });
        choice.ariaPressed = 'false';
        return choice;
      }),
    );
  }

  /** @param {number} row Of the timeline's requests. */
  function chooseRow(row) {
    if (!run) return;
    const { begin, length, waited, replica } = run.tables.requests;
    const { tenant, number } = run.packed.replicas[replica[row]];
    const [from, to] = [begin[row] - waited[row], begin[row] + length[row]];
    const blame = result.tenants[tenant].slowest_requests.find(
      (slow) => slow.replica === number && Math.abs(slow.due_us - from) + Math.abs(slow.end_us - to) < 1e-3,
    );
    choose({ tenant, number, from, start: begin[row], to, blame });
  }

  const tenants = byUrgency(result.tenants).filter(({ tenant }) => tenant.slowest_requests.length > 0);
  if (tenants.length === 0) return { chooseRow, controls: null, panel };
  const menu = element(
    'select',
    {},
    tenants.map(({ tenant, index }) => element('option', { value: String(index) }, tenant.name)),
  );
  menu.addEventListener('change', () => offer(Number(menu.value)));
  offer(tenants[0].index);
  return {
    chooseRow,
    controls: div('controls chooser', element('label', {}, 'Slowest requests of ', menu), choices),
    panel,
  };
}
