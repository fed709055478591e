import { Command, Option } from "commander";
import { show } from "../../runtime/cli/command.ts";
import { crds, crdsAsYaml } from "./crds.ts";

export function crdsCommand(): Command {
  const output = new Option("-o, --output <format>", "how to print the result")
    .choices(["yaml", "json"])
    .default("yaml");
  return new Command("crds")
    .description("print the CustomResourceDefinitions that Berth needs on Kubernetes")
    .addOption(output)
    .addHelpText("after", "\nExample:\n  berth crds | kubectl apply --server-side -f -")
    .action((options: Readonly<{ output: "yaml" | "json" }>) => {
      if (options.output === "yaml") process.stdout.write(crdsAsYaml());
      else show(options, { apiVersion: "v1", kind: "List", items: crds() }, () => []);
    });
}
