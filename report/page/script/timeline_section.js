// The timeline with its controls, and the choice of a request.

/** @param {Run} run */
function cutNotes(run) {
  return Object.entries(run.packed.tables).flatMap(([name, { rows, cut_at_us: cut }]) =>
    cut === null
      ? []
      : [
          `The page keeps the first ${whole(rows)} ${name === 'memory' ? 'changes of memory' : name}, up to ${duration(cut)} into the run. The figures cover the whole run.`,
        ],
  );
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
  const labels = run.lanes.map((lane, index) => ({
    top: index * LANE_HEIGHT,
    height: LANE_HEIGHT,
    content: tenantName(lane.label, lane.tenant),
  }));
  if (run.switches)
    labels.push({
      top: bottom,
      height: SWITCH_LANE_HEIGHT,
      content: span('name', swatch('switch'), 'switches'),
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
    timelineControls(run, view),
    lanesPlot(run, view, requests.chooseRow),
    legend([
      [swatch('series-0'), 'on the GPU'],
      [swatch('series-0', 'line'), 'waiting for it'],
      [swatch('request', 'thin'), 'request'],
      [swatch('request', 'line'), 'queued'],
      ...(run.tables.copies.begin.length > 0
        ? [/** @type {[HTMLElement, string]} */ ([swatch('copy', 'thin'), 'copy'])]
        : []),
    ]),
    hint(
      'Drag to zoom, or use Ctrl and the wheel. Keys: + − zoom, ← → move, ↑ ↓ details, 0 whole run. ',
      'Where slices are too many to tell apart, height shows the share of the time.',
    ),
    list('notes caution', cutNotes(run)),
    requests.content,
  );
}

/** @param {Result} result @param {string} reason */
function sectionWithoutTimeline(result, reason) {
  return section(
    'Timeline',
    gpuSideBadges(result),
    list('notes caution', [reason]),
    requestChooser(result, null, null).content,
  );
}
