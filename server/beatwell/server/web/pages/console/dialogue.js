/** Each bus with a queue: the line that plays and those that wait. Also the language of recorded speech. */

import { element, spoken } from "../page.js";
import { named, whyText } from "./hearing.js";
import { byId, keyed, set, short, showRows } from "./widgets.js";

/** @import { Console, Line, Panel, Queue } from "./state.js" */
/** @import { Row } from "./widgets.js" */

/** @type {(line: Line, state: string, className?: string) => Row} */
const lineRow = (line, state, className) => [named(line), line.priority ? `priority ${short(line.priority)}, ${state}` : state, className];

/** @type {(queue: Queue) => Row[]} */
function queueRows({ playing, waiting, more_waiting }) {
  if (!playing) return [];
  const rest = playing.seconds === undefined ? "plays" : `${playing.seconds} s left`;
  return [
    lineRow(playing, playing.unheard ? whyText(playing.unheard) : rest, "now"),
    ...waiting.map((line) => lineRow(line, line.seconds === undefined ? "waits" : `waits up to ${line.seconds} s`)),
    ...(more_waiting ? [/** @type {Row} */ ([`and ${more_waiting} more`, ""])] : []),
  ];
}

/** @type {(app: Console) => Panel} */
export function dialoguePanel(app) {
  const languages = () => app.names("languages", () => true);
  const options = keyed(byId("language"), (name) => /** @type {HTMLElement} */ (new Option(name || "As in samples/", name)));
  byId("language").onchange = () => app.send("/language", ...[byId("language").value].filter(Boolean));
  const lists = keyed(byId("queues"), (bus) => {
    const list = element("ol", { className: "glass lines", tabIndex: 0, ariaLabel: `The queue of ${spoken(bus)}` });
    list.dataset.empty = "No line is playing.";
    return { root: /** @type {HTMLElement} */ (element("div", {}, element("h3", {}, spoken(bus)), list)), list };
  });
  /** @type {string | undefined} */
  let shownLanguage;
  return {
    id: "dialogue",
    parts: ["project", "dialogue"],
    isWanted: ({ project }) => project.has_queues || languages().length > 0,
    draw({ dialogue: { language = "", queues } }) {
      options(["", ...languages()]);
      // A pick stays in the list while the feed catches up with it.
      if (language !== shownLanguage) byId("language").value = shownLanguage = language;
      set(byId("languages"), { hidden: !languages().length });
      for (const [bus, { list }] of lists(Object.keys(queues))) showRows(list, queueRows(queues[bus]));
    },
  };
}
