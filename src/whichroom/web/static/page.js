import { Card } from "./card.js";

const MAX_PHOTOS = 200;
const FRAME_MILLISECONDS = 200;
const FRAME_WIDTH = 448;
const $ = (id) => document.getElementById(id);
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
const photos = [];
let queue = Promise.resolve();
let stream = null;

function notify(text) {
  Object.assign($("notice"), { textContent: text, hidden: !text });
}

async function call(path, options = {}) {
  const headers = { Authorization: `Bearer ${sessionStorage.token ?? ""}` };
  const response = await fetch(path, { headers, ...options });
  if (response.status === 503 && options.body instanceof File) return pause(1000).then(() => call(path, options));
  $("login").hidden = response.status !== 401;
  const reply = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(reply.error ?? response.statusText);
  return reply;
}

function send(path, body) {
  return call(`${path}?${new URLSearchParams({ environment: $("environment").value, objects: true })}`, { method: "POST", body });
}

function classify({ file, card }) {
  queue = queue.then(() => send("classify", file)).then(
    (result) => card.show(result), (error) => card.say("No answer", error.message));
}

function add(files) {
  notify(files.length > MAX_PHOTOS ? `Showing the first ${MAX_PHOTOS} photos. For more, use whichroom classify.` : "");
  for (const file of [...files].slice(0, MAX_PHOTOS)) {
    const image = Object.assign(new Image(), { src: URL.createObjectURL(file), alt: file.name });
    photos.push({ file, image, card: new Card(file.name, image) });
    classify(photos.at(-1));
  }
  for (const { image, card } of photos.splice(0, Math.max(photos.length - MAX_PHOTOS, 0))) {
    URL.revokeObjectURL(image.src);
    card.root.remove();
  }
}

async function watch() {
  const own = stream = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "environment" } });
  const video = Object.assign(document.createElement("video"), { srcObject: own, muted: true, playsInline: true });
  const card = new Card("Live camera", video);
  const path = `cameras/${crypto.randomUUID()}`;
  const canvas = document.createElement("canvas");
  $("camera").textContent = "Close camera";
  await video.play();
  while (own.active) {
    Object.assign(canvas, { width: FRAME_WIDTH, height: FRAME_WIDTH * video.videoHeight / video.videoWidth });
    canvas.getContext("2d").drawImage(video, 0, 0, canvas.width, canvas.height);
    const frame = await new Promise((done) => canvas.toBlob(done, "image/jpeg", 0.85));
    await send(`${path}/frames`, frame).then((track) => card.show(track), (error) => card.say("No answer", error.message));
    await pause(FRAME_MILLISECONDS);
  }
  card.root.remove();
  $("camera").textContent = "Open camera";
  await call(path, { method: "DELETE" });
}

async function start() {
  const names = Object.keys(await call("environments"));
  $("environment").length = 1;
  $("environment").append(...names.map((name) => new Option(name)));
  photos.forEach(classify);
}

$("choose").onclick = () => $("files").click();
$("files").onchange = $("snap").onchange = ({ target }) => {
  add(target.files);
  target.value = "";
};
$("environment").onchange = () => photos.toReversed().forEach(classify);
$("camera").onclick = () => {
  notify("");
  if (stream?.active) stream.getTracks().forEach((track) => track.stop());
  // Browsers allow a live camera only on localhost or HTTPS. Elsewhere, a phone can still take a photo.
  else if (!navigator.mediaDevices) $("snap").click();
  else watch().catch((error) => notify(`The camera stopped: ${error.message}`));
};
$("login").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.token = $("token").value;
  start().then(() => notify(""), () => notify("That token was refused."));
};
document.ondragover = document.ondragleave = document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.toggle("dragging", event.type === "dragover");
  if (event.type === "drop") add(event.dataTransfer.files);
};
document.onpaste = (event) => add(event.clipboardData.files);
start().catch((error) => $("login").hidden && notify(error.message));
