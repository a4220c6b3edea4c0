// Updating the model from the labels.

import { counted, headline, note, post, scrolling, section } from "./api.js";
import { element, kindBadge, round, shortName, table } from "./report/page/charts.js";

/** @param {import("./api.js").Update} update @param {number} faults */
function outcomeOf(update, faults) {
  const counts = ["alarm", "fault", "caution"].map((kind) => [
    kindBadge(kind),
    String(update.before?.[kind] ?? 0),
    String(update.after?.[kind] ?? 0),
  ]);
  const offsets = (update.sensitivity ?? []).map(({ signal, unit, before, after }) => {
    const percent = Math.round(100 * (after / before - 1));
    const change = percent === 0 ? "the same" : `${Math.abs(percent)}% ${percent > 0 ? "more" : "less"}`;
    return [signal, `${round(before, 2)} ${unit}`, `${round(after, 2)} ${unit}`, change];
  });
  return [
    headline(
      "good",
      `Wrote ${shortName(update.new)}`,
      `It catches ${update.caught} of ${counted(faults, "saved fault")}, and ${shortName(update.old)} is unchanged.`,
      "This page now shows the new model. Name it as --model next time, and give it to the robots when you choose.",
      ...(update.notices ?? []),
    ),
    section("Events in these logs", table(["", "before", "after"], counts)),
    section(
      "Sensitivity",
      note("This is the least lasting offset of each signal that raises the flag. More is less sensitive."),
      scrolling(table(["signal", "before", "after", "change"], offsets)),
    ),
  ];
}

/** @param {import("./api.js").State} state @returns {import("./api.js").View} */
export function modelView({ model, labels, saved, update }) {
  const [normals, faults] = [saved.normal ?? 0, saved.fault ?? 0];
  const disabled = normals === 0 || update.step !== "";
  const button = element(
    "button",
    { className: "primary", disabled, onclick: () => post("update") },
    "Update the model",
  );
  const page = element("div");
  if (update.error) {
    page.append(headline("bad", "The model was not updated", update.error));
  } else if (update.new) {
    page.append(...outcomeOf(update, faults));
  }
  const progress = update.step ? [element("progress", { value: update.done }), note(`${update.step}…`)] : [];
  const about = element(
    "p",
    {},
    `The model is ${model}. `,
    `The file ${labels} holds ${counted(normals, "normal event")} and ${counted(faults, "fault")}.`,
  );
  const how = note(
    "An update teaches the normal events, and retests every fault. It writes a new model beside the old one, ",
    "and never touches a running robot. ",
    normals === 0 ? "Label an event as normal first." : "",
  );
  page.append(section("The model", about, how, element("div", { className: "toolbar" }, button), ...progress));
  return { element: page };
}
