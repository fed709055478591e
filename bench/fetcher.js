// The floor of a sync: it fetches and parses the addresses on its input, and keeps nothing.
import { once } from "node:events";
import { Agent, get } from "node:http";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";

const input = createInterface({ input: process.stdin });
console.log("waiting");
const { urls, token } = JSON.parse((await once(input, "line"))[0]);
const options = { agent: new Agent({ keepAlive: true }), headers: { "x-auth-token": token } };
const queue = urls.values();

async function work() {
  for (const url of queue) await json((await once(get(url, options), "response"))[0]);
}

await Promise.all(Array.from({ length: 6 }, work));
console.log("fetched");
