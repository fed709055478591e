import { expect, test } from "vitest";
import { virtualKubeletCommand } from "./command.ts";

const needed = [
  ...["--nodename=burst", "--tenant-namespace", "berth", "--home-cluster-id=home"],
  ...["--foreign-cluster-id=east", "--foreign-kubeconfig-secret-name=east"],
];

function optionsOf(...args: string[]) {
  const command = virtualKubeletCommand()
    .exitOverride()
    .configureOutput({ writeErr() {} });
  return command
    .action(() => {})
    .parse([...needed, ...args], { from: "user" })
    .opts();
}

test.each([
  [[], true],
  [["--create-node"], true],
  [["--create-node=false"], false],
  [["--create-node=0", "--create-node"], true],
  [["--create-node=true", "--create-node=False"], false],
])("%j gives createNode %s", (args, want) => {
  expect(optionsOf(...args).createNode).toBe(want);
});

test.each([
  [["--create-node", "false"], /too many arguments/],
  [["--create-node=no"], /Give true or false/],
  [["--node-ip=$(POD_IP)"], /Give an IP address/],
  [["--home-cluster-id=a,b"], /lower-case letters/],
  [[`--nodename=${"n".repeat(64)}`], /at most 63/],
  [["--heartbeat-seconds=40"], /from 0.1 to 20/],
])("%j is refused", (args, why) => {
  expect(() => optionsOf(...args)).toThrow(why);
});

test("it reaches for no cluster by itself", async () => {
  const running = virtualKubeletCommand().parseAsync(needed, { from: "user" });
  await expect(running).rejects.toThrow("give --kubeconfig or --service-account");
});
