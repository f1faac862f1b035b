import { Client } from "./beatwell.js";

const client = new Client({ port: new URLSearchParams(location.search).get("port") ?? 9000 });
const show = (id, text) => (document.getElementById(id).textContent = text);
const explain = (error) => show("news", error.message);
let hasStarted = false;

document.getElementById("start").onclick = () => {
  hasStarted = true;
  client.start("sunrise hop");
  client.at(8).setTerrain("sea");
};

document.getElementById("stop").onclick = () => client.stop();
addEventListener("pagehide", () => hasStarted && client.stop());

// As the finger or the key goes down, since a click waits for it to come up.
const hit = (press) =>
  client
    .hit(client.now() - press.timeStamp / 1000)
    .then(({ grade, errorMs }) => show("news", `${grade}, ${errorMs.toFixed(0)} ms`), explain);
document.getElementById("hit").onpointerdown = hit;
document.getElementById("hit").onkeydown = (press) => {
  if ([" ", "Enter"].includes(press.key)) hit(press);
};

show("news", "connecting");
requestAnimationFrame(function frame() {
  show("beat", client.beat().toFixed(2));
  for (const event of client.events()) {
    if (event.type === "terrain") show("news", `Entering ${event.name}`);
    if (event.type === "connected") show("news", "connected");
    if (event.type === "disconnected") client.waitForServer(0).catch(explain);
  }
  requestAnimationFrame(frame);
});
