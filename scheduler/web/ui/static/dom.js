export const one = (selector, root = document) => root.querySelector(selector);
export const all = (selector, root = document) => [...root.querySelectorAll(selector)];
export const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
export const on = (event, selector, handle) =>
  document.addEventListener(event, (e) => e.target.closest?.(selector) && handle(e, e.target.closest(selector)));
export const root = new URL("..", import.meta.url).pathname; // the front page's path
