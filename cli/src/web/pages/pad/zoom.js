// The way out of a zoom. The lobby and the menu can be pinched larger, for those who need that, and
// the zoom carries into play, where the touch controls would otherwise swallow the pinch back.

import { byId } from "../shared/dom.js";

/** A pinch back can end a rounding error above 1. */
const ZOOMED_FROM = 1.01;

export function isZoomedIn() {
  return (window.visualViewport?.scale ?? 1) >= ZOOMED_FROM;
}

/** Marks the page for as long as it is zoomed in, and keeps the advice in the part that is seen. */
export function watchZoom() {
  const view = window.visualViewport;
  if (!view) {
    return;
  }
  const { style } = byId("zoom-advice", HTMLElement);
  const show = () => {
    document.body.classList.toggle("zoomed", isZoomedIn());
    const corner = `${view.offsetLeft}px, ${view.offsetTop}px`;
    style.transform = `translate(${corner}) scale(${1 / view.scale})`;
  };
  view.addEventListener("resize", show);
  view.addEventListener("scroll", show);
  show();
}
