// The timeline with its controls, and the choice of a request.

/** @param {Run} run */
function cutNotes(run) {
  const cuts = Object.entries(run.packed.tables).flatMap(([name, { cut_at_us: cut, also_kept: kept }]) =>
    cut === null
      ? []
      : `${name === 'memory' ? 'changes of memory' : name} up to ${duration(cut)} into the run${kept ? ' and around each of the slowest requests' : ''}`,
  );
  return cuts.length > 0 ? [`The page keeps ${cuts.join('; ')}. The figures cover the whole run.`] : [];
}

/** A long name is cut short, but never the replica's number. @param {string} label @param {number} tenant */
function laneLabel(label, tenant) {
  const [, name, number] = label.match(/^(.*?)(\[\d+]| × \d+)?$/s) ?? [];
  return element(
    'span',
    { class: 'name', title: label },
    swatch(seriesColour(tenant)),
    span('cut', name),
    number && span('number', number),
  );
}

/** Marks the lane of the chosen request, and brings it into sight.
 * @param {Run} run @param {TimeWindow} view @param {HTMLElement[]} heads By lane. */
function followChoice(run, view, heads) {
  view.addEventListener('choose', () => {
    if (!view.chosen) return;
    const { label, tenant } = run.packed.replicas[view.chosen.replica];
    const chosen = run.laneOfReplica[view.chosen.replica];
    run.lanes.forEach((lane, index) => {
      heads[index].ariaCurrent = String(index === chosen);
      heads[index].replaceChildren(
        index === chosen ? laneLabel(label, tenant) : laneLabel(lane.label, lane.tenant),
      );
      if (index === chosen && lane.label !== label)
        heads[index].append(element('small', {}, 'and the others'));
    });
    const { top, bottom } = heads[chosen].getBoundingClientRect();
    if (top < 2 * LANE_HEIGHT || bottom > innerHeight - LANE_HEIGHT)
      heads[chosen].scrollIntoView({ block: 'center' });
  });
}

/** @param {Run} run @param {TimeWindow} view */
function timelineControls(run, view) {
  const shown = element('output', { id: 'window' });
  const update = () =>
    (shown.textContent = `${duration(view.width)} from ${instant(view.from, Math.min(view.width / 100, 1e5))}`);
  view.addEventListener('change', update);
  update();
  const { switches } = run;
  const nextSwitch =
    switches &&
    button('Next switch', () => {
      const next = countUpTo(switches.begins, view.from + view.width / 2) % switches.rows.length;
      view.frame(switches.begins[next], switches.reach[next], 2);
    });
  return div(
    'controls',
    button('Zoom in', () => view.zoom(0.5)),
    button('Zoom out', () => view.zoom(2)),
    button('Earlier', () => view.pan(-0.5)),
    button('Later', () => view.pan(0.5)),
    button('Whole run', () => view.show(0, view.end)),
    nextSwitch,
    shown,
  );
}

/** @param {Run} run @param {TimeWindow} view @param {(row: number) => void} chooseRequest */
function lanesPlot(run, view, chooseRequest) {
  const bottom = run.lanes.length * LANE_HEIGHT;
  const heads = run.lanes.map((lane) => div('lane', laneLabel(lane.label, lane.tenant)));
  followChoice(run, view, heads);
  const labels = heads.map((content, index) => ({ top: index * LANE_HEIGHT, height: LANE_HEIGHT, content }));
  if (run.switches)
    labels.push({
      top: bottom,
      height: SWITCH_LANE_HEIGHT,
      content: div('lane', span('name', swatch('switch'), 'switches')),
    });
  return timePlot(view, {
    description:
      'Timeline. Plus and minus zoom, left and right move, up and down read out the lanes, zero shows the whole run.',
    height: bottom + (run.switches ? SWITCH_LANE_HEIGHT : 1),
    labels,
    paint: (painter) => paintLanes(painter, run),
    details: (time, y, slack) => laneDetails(run, time, y, slack),
    choose: (time, y, slack) => {
      const row = run.lanes.at(Math.floor(y / LANE_HEIGHT))?.requests.at(time, slack);
      if (row !== undefined && y % LANE_HEIGHT < STRIPS.slices.top) chooseRequest(row);
    },
  });
}

/** @param {Run} run @param {TimeWindow} view */
function timelineSection(run, view) {
  const requests = requestChooser(run.result, run, view);
  return section(
    'Timeline',
    gpuSideBadges(run.result),
    requests.controls,
    timelineControls(run, view),
    lanesPlot(run, view, requests.chooseRow),
    legend([
      [swatch('series-0'), 'on the GPU'],
      [swatch('series-0', 'line'), 'waiting for it'],
      [swatch('request', 'thin'), 'request'],
      [swatch('request', 'line'), 'queued'],
      [swatch('chosen', 'frame'), "the chosen request's own slices"],
      ...(run.tables.copies.begin.length > 0
        ? [/** @type {[HTMLElement, string]} */ ([swatch('copy', 'thin'), 'copy'])]
        : []),
    ]),
    requests.panel,
    hint(
      span(
        'on-screen',
        'Drag to zoom, or use Ctrl and the wheel. Keys: + − zoom, ← → move, ↑ ↓ details, 0 whole run. ',
      ),
      'Where slices are too many to tell apart, height shows the share of the time.',
    ),
    list('notes caution', cutNotes(run)),
  );
}

/** @param {Result} result @param {string} reason */
function sectionWithoutTimeline(result, reason) {
  const { controls, panel } = requestChooser(result, null, null);
  return section('Timeline', gpuSideBadges(result), list('notes caution', [reason]), controls, panel);
}
