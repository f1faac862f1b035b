/** The runner's list of tracks, which follows the project. */

import { element, spoken } from "../page.js";

/** @import { State } from "../console/state.js" */

export const trackList = /** @type {HTMLSelectElement} */ (document.getElementById("tracks"));

/**
 * The project's own come first. The choice is kept in the page's address, so that it outlives a reload.
 * @param {State} state
 * @returns {string[]} The names that are listed
 */
export function showTracks({ project, packs }) {
  const names = [...new Set([...project.own.tracks, ...project.built_in.tracks, ...(packs.runner ? ["daily"] : [])])];
  if (String(names) !== String(Array.from(trackList.options, ({ value }) => value))) {
    const chosen = new URLSearchParams(location.search).get("track");
    trackList.replaceChildren(...names.map((value) => element("option", { value, selected: value === chosen }, spoken(value))));
  }
  return names;
}

/**
 * A pick hands the keys back to the game. Stepping through the closed list by arrow keys is not yet a pick.
 * @param {HTMLElement} next What gets the focus
 */
export function onPick(next) {
  let isStepping = false;
  trackList.onkeydown = ({ key }) => {
    isStepping = !["Enter", " ", "Tab"].includes(key);
    setTimeout(() => {
      isStepping = false;
    });
  };
  trackList.onchange = () => {
    history.replaceState(null, "", `?${new URLSearchParams({ track: trackList.value })}`);
    if (!isStepping) next.focus();
  };
}
