// What kind of device this is, for the few things that no feature test can tell.

/** Whether the screen is worked mainly with fingers. */
export function isTouchDevice() {
  return matchMedia("(pointer: coarse)").matches;
}

/** Whether this is an iPhone or an iPad. An iPad calls itself a Mac, but no Mac has touch. */
export function isAppleTouchDevice() {
  return /iPhone|iPad|Macintosh/.test(navigator.userAgent) && navigator.maxTouchPoints > 1;
}
