// On paper nothing can be pressed or scrolled, and a dark page wastes ink.

/** Before printing, `unfold` asks each part to show all of itself, and `fit` each chart to take its width. */
function prepareForPrinting() {
  /** @param {boolean} printing */
  const layOut = (printing) => {
    document.documentElement.classList.toggle('printing', printing);
    announceTheme();
    dispatchEvent(new Event('fit'));
  };
  addEventListener('beforeprint', () => {
    dispatchEvent(new Event('unfold'));
    for (const details of document.querySelectorAll('details')) details.open = true;
    layOut(true);
  });
  addEventListener('afterprint', () => layOut(false));
}
