const BOXED_OBJECTS = 5;
const percent = (share) => `${Math.round(100 * share)}%`;
const spoken = (scene) => scene.replaceAll("_", " ");

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function boxes(things) {
  const taken = [];
  return things.map(({ label, kind, box: [x0, y0, x1, y1] }) => {
    let row = 0;
    while (taken.some(([x, y]) => Math.abs(x - x0) < 0.2 && Math.abs(y - y0 - row * 0.05) < 0.045)) row += 1;
    taken.push([x0, y0 + row * 0.05]);
    const tag = element("span", "", label);
    Object.assign(tag.style, { top: `${row * 18}px`, [x0 > 0.75 ? "right" : "left"]: 0 });
    const box = element("div", `box ${kind}`, tag);
    Object.assign(box.style, { left: percent(x0), top: percent(y0), width: percent(x1 - x0), height: percent(y1 - y0) });
    return box;
  });
}

/** A picture or the camera, with what the server said about it. */
export class Card {
  constructor(title, media) {
    this.root = document.querySelector("#card").content.firstElementChild.cloneNode(true);
    this.part(".source").textContent = title;
    const picture = this.part(".picture");
    const fit = () => picture.style.setProperty("--aspect",
      (media.naturalWidth ?? media.videoWidth) / (media.naturalHeight ?? media.videoHeight));
    media.onload = media.onresize = fit;
    // Most browsers cannot show HEIC or TIFF, which the server still reads.
    media.onerror = () => media.remove();
    picture.prepend(media);
    document.querySelector("#cards").prepend(this.root);
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  say(headline, detail, ranking = [], things = []) {
    this.part("h2").textContent = headline;
    this.part(".detail").textContent = detail;
    this.part(".ranking").replaceChildren(...ranking.map(({ scene, probability }) => {
      const bar = element("span", "bar");
      bar.style.setProperty("--share", percent(probability));
      return element("li", "", element("span", "", spoken(scene)), bar, element("span", "", percent(probability)));
    }));
    this.part(".things").replaceChildren(...things.map(({ label, kind }) => element("li", kind, label)));
    this.part(".boxes").replaceChildren(...boxes(things.filter((thing) => thing.boxed)));
  }

  show({ scene, confidence, environment, alternative, top, objects = [], doors = [] }) {
    const side = (bearing) => `${Math.abs(Math.round(bearing))}° ${bearing > 0 ? "left" : "right"}`;
    const things = [
      ...doors.map(({ box, bearing }) => ({ label: `door, ${side(bearing)}`, kind: "door", box, boxed: true })),
      ...objects.filter(({ name }) => name !== "door" || !doors.length)
        .map(({ name, box }, index) => ({ label: name, kind: "object", box, boxed: index < BOXED_OBJECTS })),
    ];
    const details = [`${percent(confidence)} sure`, environment, alternative && `or ${spoken(alternative)}`];
    this.say(spoken(scene), scene === "unknown" ? "None of the candidate scenes" : details.filter(Boolean).join(" · "), top, things);
  }
}
