import { afterAll } from "vitest";
import { commitmentContract } from "../contract/commitments.ts";
import { cleanUp, temporaryFolder } from "../support/berth.ts";
import { startFollowing } from "../support/inventory.ts";

afterAll(cleanUp);

commitmentContract((double) => {
  const data = temporaryFolder();
  return () => startFollowing(double, { data, args: ["--limes", "--limes-seconds", "0.1"] });
});
