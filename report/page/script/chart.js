// uPlot charts that follow the page's width and theme.

const CHART_FONT = 'system-ui, sans-serif';

/** @param {import('uplot').Axis} settings @returns {import('uplot').Axis} */
function axis(settings) {
  return {
    font: `12px ${CHART_FONT}`,
    labelFont: `12px ${CHART_FONT}`,
    labelSize: 18,
    stroke: () => colour('faint'),
    grid: { stroke: () => colour('grid'), width: 1 },
    ticks: { show: false },
    ...settings,
  };
}

/**
 * Draws into `host` once that is on the page.
 * @param {HTMLElement} host
 * @param {Omit<import('uplot').Options, 'width'>} options
 * @param {import('uplot').AlignedData} data
 */
function mountPlot(host, options, data) {
  const plot = new uPlot({ ...options, width: 0 }, data, host);
  const fit = () => {
    if (host.clientWidth !== plot.width) plot.setSize({ width: host.clientWidth, height: options.height });
  };
  new ResizeObserver(fit).observe(host);
  addEventListener('fit', fit);
  addEventListener('themechange', () => plot.width > 0 && plot.redraw(false, true));
  return plot;
}

/**
 * @typedef {object} Line
 * @property {string} label
 * @property {string} colour
 * @property {Maybe<number>[]} values
 * @property {'dashed' | 'stepped' | 'points'} [style]
 *
 * @typedef {object} LineChart
 * @property {Child} title
 * @property {string} description For those who cannot see it.
 * @property {{label: string, values: number[], format: (value: number) => string, ticks?: number[], integer?: boolean}} x
 * @property {(value: number) => string} format Of the vertical axis.
 * @property {number} [unit] Its ticks are round multiples of this.
 * @property {number} [ceiling] It ends here at the latest.
 * @property {Line[]} lines
 * @property {Record<'low' | 'high', Maybe<number>[]>} [interval] Around the first line.
 * @property {{label: string, y: number, x?: number, labelBelow?: boolean}[]} [limits]
 * @property {{label: string, x: number}} [mark]
 * @property {{label: string, from: number}} [beyond] Shades the part from there on, which has no figures.
 * @property {string} [whenEmpty] Stands in place of a chart without any figure.
 */

/** @param {Line} line @param {LineChart} chart @returns {import('uplot').Series} */
function seriesOf(line, chart) {
  const stroke = () => colour(line.colour);
  const dotted = line.style === 'points' || (line.style !== 'stepped' && line.values.length <= 40);
  return {
    label: line.label,
    stroke,
    width: line.style === 'points' ? 0 : 2,
    dash: line.style === 'dashed' ? [6, 4] : [],
    points: { show: dotted, size: line.style === 'points' ? 11 : 5, width: 1, stroke, fill: stroke },
    value: (_, value) => (value === null ? MISSING : chart.format(value)),
    ...(line.style === 'stepped' && { paths: uPlot.paths.stepped?.({ align: 1 }) }),
  };
}

/** The dashed limits, and the upright line at the answer. @param {Plot} plot @param {LineChart} chart */
function drawGuides({ ctx, bbox, valToPos }, { limits = [], mark, beyond }) {
  const pixel = uPlot.pxRatio;
  /** @param {number[]} from @param {number[]} to */
  const dash = ([x0, y0], [x1, y1]) => ctx.stroke(new Path2D(`M${x0} ${y0}L${x1} ${y1}`));
  ctx.save();
  Object.assign(ctx, {
    font: `600 ${12 * pixel}px ${CHART_FONT}`,
    lineWidth: pixel,
    textBaseline: 'bottom',
    textAlign: 'left',
  });
  if (beyond) {
    const [left, right] = [valToPos(beyond.from, 'x', true), bbox.left + bbox.width];
    ctx.fillStyle = colour('band');
    ctx.fillRect(left, bbox.top, right - left, bbox.height);
    Object.assign(ctx, { fillStyle: colour('bad'), textAlign: 'right' });
    ctx.fillText(beyond.label, right, bbox.top - 2 * pixel);
    ctx.textAlign = 'left';
  }
  ctx.setLineDash([5 * pixel, 4 * pixel]);
  ctx.strokeStyle = ctx.fillStyle = colour('ink');
  let lastLabel = Infinity;
  for (const limit of limits.toSorted((one, other) => one.y - other.y)) {
    const y = valToPos(limit.y, 'y', true);
    dash([bbox.left, y], [bbox.left + bbox.width, y]);
    lastLabel = limit.labelBelow ? y + 15 * pixel : Math.min(y - 3 * pixel, lastLabel - 14 * pixel);
    // A line may run through the label.
    Object.assign(ctx, { fillStyle: colour('surface'), globalAlpha: 0.75 });
    ctx.fillRect(
      bbox.left + 2 * pixel,
      lastLabel - 13 * pixel,
      ctx.measureText(limit.label).width + 4 * pixel,
      13 * pixel,
    );
    Object.assign(ctx, { fillStyle: colour('ink'), globalAlpha: 1 });
    ctx.fillText(limit.label, bbox.left + 4 * pixel, lastLabel);
    if (limit.x !== undefined)
      ctx.fillRect(valToPos(limit.x, 'x', true) - pixel, y - 6 * pixel, 2 * pixel, 12 * pixel);
  }
  if (mark) {
    const x = valToPos(mark.x, 'x', true);
    ctx.strokeStyle = ctx.fillStyle = colour('faint');
    ctx.textAlign = 'center';
    dash([x, bbox.top], [x, bbox.top + bbox.height]);
    ctx.fillText(mark.label, x, bbox.top - 2 * pixel);
  }
  ctx.restore();
}

/** @param {Child} title @param {...Child} content */
function captioned(title, ...content) {
  return element('figure', {}, element('figcaption', {}, title), ...content);
}

/** @param {LineChart} chart */
function lineChart(chart) {
  const { x, lines, interval, limits = [], unit = 1 } = chart;
  if (lines.every((line) => line.values.every((value) => value === null)))
    return captioned(chart.title, hint(chart.whenEmpty ?? 'There is no figure to draw.'));
  const steps = Array.from({ length: 18 }, (_, power) =>
    [1, 2, 5].map((step) => step * 10 ** (power - 4)),
  ).flat();
  const edges = interval ? [interval.high, interval.low] : [];
  const edgeSeries = edges.map((_, index) => ({
    ...seriesOf({ label: index === 0 ? 'at most' : 'at least', colour: 'grid', values: [] }, chart),
    width: 0,
    points: { show: false },
  }));
  const host = element('div', { role: 'img', 'aria-label': chart.description });
  const margin = (x.values[x.values.length - 1] - x.values[0]) * 0.03 || 1;
  mountPlot(
    host,
    {
      height: 230,
      padding: [18, 18, 0, 0],
      cursor: { y: false, drag: { x: false } },
      scales: {
        x: { time: false, range: [x.values[0] - margin, x.values[x.values.length - 1] + margin] },
        y: {
          range: (_plot, _low, high) => [
            0,
            1.12 *
              Math.max(Math.min(high ?? 0, chart.ceiling ?? Infinity), ...limits.map((limit) => limit.y)) ||
              1,
          ],
        },
      },
      axes: [
        axis({
          label: x.label,
          size: 26,
          values: (_, ticks) => ticks.map(x.format),
          ...(x.ticks && { splits: x.ticks }),
          ...(x.integer && { incrs: steps.filter((step) => step >= 1), space: 30 }),
        }),
        axis({
          size: 64,
          incrs: steps.map((step) => step * unit),
          values: (_, ticks) => ticks.map((tick) => (tick ? chart.format(tick) : '0')),
        }),
      ],
      series: [
        { label: x.label, value: (_, value) => (value === null ? MISSING : x.format(value)) },
        ...edgeSeries,
        ...lines.map((line) => seriesOf(line, chart)),
      ],
      bands: interval ? [{ series: [1, 2], fill: () => colour('band') }] : [],
      hooks: { draw: [(plot) => drawGuides(plot, chart)] },
    },
    [x.values, ...edges, ...lines.map((line) => line.values)],
  );
  return captioned(chart.title, host);
}
