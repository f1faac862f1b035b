import { Client } from "./beatwell.js";

const client = new Client({ port: new URLSearchParams(location.search).get("port") ?? 9000 });
const show = (id, text) => (document.getElementById(id).textContent = text);

document.getElementById("start").onclick = () => {
  client.start("sunrise hop");
  client.at(8).setTerrain("sea");
};

document.getElementById("hit").onpointerdown = (press) =>
  client.hit(client.now() - press.timeStamp / 1000).then(
    ({ grade, errorMs }) => show("news", `${grade}, ${errorMs.toFixed(0)} ms`),
    (error) => show("news", error.message),
  );

requestAnimationFrame(function frame() {
  show("beat", client.beat().toFixed(2));
  for (const event of client.events()) {
    if (event.type === "terrain") show("news", `Entering ${event.name}`);
    if (event.type === "connected" || event.type === "disconnected") show("news", event.type);
  }
  requestAnimationFrame(frame);
});
