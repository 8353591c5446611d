// Paints the lanes: each span where they can be told apart, and otherwise how busy each pixel is.

/** Within a lane. */
const STRIPS = {
  requests: { top: 5, height: 5 },
  slices: { top: 12, height: 20 },
  copies: { top: 34, height: 5 },
};
const LANE_HEIGHT = 42;
const SWITCH_STRIP = { top: 6, height: 14 };
const SWITCH_LANE_HEIGHT = 26;

/** @typedef {{top: number, height: number}} Strip */

/** @param {Strip} strip @param {number} laneTop @returns {Strip} */
function placed({ top, height }, laneTop) {
  return { top: laneTop + top, height };
}

/** @param {Painter} painter @param {Track} track @param {Strip} strip */
function paintDensity(painter, track, { top, height }) {
  const step = 2;
  const time = step * painter.timePerPixel;
  for (let x = 0; x < painter.width; x += step) {
    const from = painter.view.from + x * painter.timePerPixel;
    const share = track.busy(from, from + time) / time;
    const shown = Math.max(share * height, 1);
    if (share < 1e-6) continue;
    // The tint keeps a light tenant in sight.
    painter.context.globalAlpha = 0.2;
    painter.context.fillRect(x, top, step, height);
    painter.context.globalAlpha = 1;
    painter.context.fillRect(x, top + height - shown, step, shown);
  }
}

/** @param {Painter} painter @param {Track} track */
function isDense(painter, track) {
  return track.near(painter.view.from, painter.view.to).length > painter.width / 3;
}

/**
 * @param {Painter} painter @param {Track} track @param {Strip} strip @param {string} name Its colour.
 * @returns {boolean} Whether each span was painted.
 */
function paintTrack(painter, track, strip, name, dense = isDense(painter, track)) {
  const { begin, length, waited } = track.columns;
  painter.use(name);
  if (dense) {
    paintDensity(painter, track, strip);
    return false;
  }
  const line = strip.height > 10 ? 2 : 1;
  for (const row of track.near(painter.view.from, painter.view.to)) {
    if (waited?.[row])
      painter.box(begin[row] - waited[row], begin[row], strip.top + (strip.height - line) / 2, line, 0);
    painter.box(begin[row], begin[row] + length[row], strip.top, strip.height);
  }
  return true;
}

/** A notch where each span begins, to part those that touch. @param {Painter} painter @param {Track} track @param {Strip} strip */
function paintPartings(painter, track, { top, height }) {
  const { begin, length } = track.columns;
  painter.use('surface');
  for (const row of track.running(painter.view.from, painter.view.to)) {
    if (length[row] > 5 * painter.timePerPixel) painter.box(begin[row], begin[row], top, height);
  }
}

/** Names each part of a slice after its kernel. @param {Painter} painter @param {Run} run @param {Lane} lane @param {Strip} strip */
function paintKernelNames(painter, run, lane, strip) {
  const { slices, kernels } = run.tables;
  if (lane.kernels.near(painter.view.from, painter.view.to).length < painter.width)
    paintPartings(painter, lane.kernels, strip);
  painter.use('on-series');
  // Kernels of several streams or replicas can coincide, and their names must not.
  let free = -Infinity;
  for (const slice of lane.slices.running(painter.view.from, painter.view.to)) {
    if (slices.length[slice] < 20 * painter.timePerPixel) continue;
    const from = Math.max(slices.begin[slice], painter.view.from);
    const to = Math.min(slices.begin[slice] + slices.length[slice], painter.view.to);
    for (const kernel of lane.kernels.running(from, to)) {
      const end = Math.min(kernels.begin[kernel] + kernels.length[kernel], to);
      if (kernels.replica[kernel] !== slices.replica[slice] || end <= free) continue;
      painter.label(
        kernelName(run, kernels, kernel),
        Math.max(kernels.begin[kernel], from, free),
        end,
        strip.top + strip.height / 2 + 1,
      );
      free = end;
    }
  }
}

/** @param {Painter} painter @param {Track} switches @param {number} top */
function paintSwitches(painter, switches, top) {
  const strip = placed(SWITCH_STRIP, top);
  if (!paintTrack(painter, switches, strip, 'switch')) return;
  const { begin, length } = switches.columns;
  painter.use('surface');
  for (const row of switches.running(painter.view.from, painter.view.to)) {
    painter.label(
      duration(length[row]),
      begin[row],
      begin[row] + length[row],
      strip.top + strip.height / 2 + 1,
    );
  }
}

/** The chosen request, and a frame around each of its own slices. @param {Painter} painter @param {Run} run */
function paintChosen(painter, run) {
  const { chosen } = painter.view;
  if (!chosen) return;
  const index = run.laneOfReplica[chosen.replica];
  const requests = placed(STRIPS.requests, index * LANE_HEIGHT);
  const { top, height } = placed(STRIPS.slices, index * LANE_HEIGHT);
  if (run.laneOfReplica.filter((lane) => lane === index).length > 1) {
    // The other replicas of its lane fade.
    painter.use('surface', 0.65);
    painter.context.fillRect(0, index * LANE_HEIGHT + 1, painter.width, LANE_HEIGHT - 1);
  }
  painter.use('ink');
  painter.box(chosen.from, chosen.start, requests.top + 2, 1, 0);
  painter.box(chosen.start, chosen.to, requests.top, requests.height);
  const { begin, length, replica } = run.tables.slices;
  const own = run.lanes[index].slices
    .running(chosen.start, chosen.to)
    .filter((row) => replica[row] === chosen.replica);
  for (const row of own) {
    const [from, to] = [Math.max(begin[row], chosen.start), Math.min(begin[row] + length[row], chosen.to)];
    const [left, width] = [
      Math.round(painter.x(from)),
      Math.max(Math.round(painter.x(to) - painter.x(from)), 2),
    ];
    painter.use('chosen');
    painter.context.fillRect(left - 1, top - 1, width + 2, height + 4);
    painter.use(seriesColour(run.packed.replicas[chosen.replica].tenant));
    if (width > 2) painter.context.fillRect(left + 1, top + 1, width - 2, height);
  }
}

/** @param {Painter} painter @param {Run} run */
function paintLanes(painter, run) {
  // All lanes alike, or a light tenant would look busier than a heavy one.
  const dense = run.lanes.some((lane) => isDense(painter, lane.slices));
  run.lanes.forEach((lane, index) => {
    const top = index * LANE_HEIGHT;
    painter.use('grid');
    painter.context.fillRect(0, top, painter.width, 1);
    const requests = placed(STRIPS.requests, top);
    const slices = placed(STRIPS.slices, top);
    if (paintTrack(painter, lane.requests, requests, 'request'))
      paintPartings(painter, lane.requests, requests);
    if (paintTrack(painter, lane.slices, slices, seriesColour(lane.tenant), dense))
      paintKernelNames(painter, run, lane, slices);
    paintTrack(painter, lane.copies, placed(STRIPS.copies, top), 'copy');
  });
  paintChosen(painter, run);
  const bottom = run.lanes.length * LANE_HEIGHT;
  painter.use('grid');
  painter.context.fillRect(0, bottom, painter.width, 1);
  if (run.switches) paintSwitches(painter, run.switches, bottom);

  // There, an empty lane does not mean an idle GPU.
  for (const { from, to } of run.gaps) {
    if (from > painter.view.to || to < painter.view.from) continue;
    painter.use('grid', 0.8);
    painter.box(from, to, 0, bottom + SWITCH_LANE_HEIGHT, 0);
    painter.use('ink');
    painter.label('Not kept', from, to, LANE_HEIGHT / 2);
  }
}
