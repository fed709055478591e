import type { Command } from "commander";
import { RemoteStore } from "../../adapters/kubernetes/remote-store.ts";
import { notFound } from "../../adapters/store/api-error.ts";
import { pagesOf, type Ref, refOf } from "../../adapters/store/store.ts";
import { messageOf, unknownName } from "../../core/problems.ts";
import type { Kind, Resource } from "../../core/resources/kind.ts";
import { kindCalled, kinds } from "../../core/resources/kinds.ts";
import { show, UsageError } from "../../runtime/cli/command.ts";
import { type ClientOptions, clientCommand, connect } from "../../runtime/cli/connection.ts";
import { formatAge, type Line, table } from "../../runtime/cli/terminal.ts";
import { cellAt } from "./columns.ts";
import { labelSelector } from "./label-selector.ts";

type Options = ClientOptions & Readonly<{ namespace?: string; selector?: string }>;

const kindNames = kinds.map((kind) => kind.plural);

/** Reads `KIND [NAME...]` and `KIND/NAME`. */
function targetOf(word: string, names: readonly string[], { namespace }: Options) {
  const [kindName = "", ...inline] = word.split("/");
  const kind = kindCalled(kindName);
  if (!kind) throw new UsageError(unknownName("kind", kindName, kindNames));
  const refs = [...inline, ...names].map((name): Ref => {
    if (/^\.*$/.test(name)) throw new UsageError(`"${name}" is not a name`);
    return { kind, name, namespace: kind.namespaced ? (namespace ?? "default") : undefined };
  });
  return { kind, refs };
}

function selectorOf({ selector = "" }: Options, refs: readonly Ref[]) {
  if (selector && refs.length > 0) throw new UsageError("give names or --selector, not both");
  try {
    return labelSelector(selector);
  } catch (error) {
    throw new UsageError(messageOf(error).replace("labelSelector", "--selector"));
  }
}

export function getCommand(): Command {
  return clientCommand(
    "get",
    "show resources",
    "berth get hypervisors",
    "berth get hv node-1 -o yaml",
  )
    .argument("<kind>", kindNames.join(", "))
    .argument("[name...]")
    .option("-n, --namespace <name>", "for kinds that have one; a list has all by default")
    .option("-l, --selector <labels>", "only objects with these labels, as in a=b,c!=d")
    .action(async (word: string, names: string[], options: Options) => {
      const { kind, refs } = targetOf(word, names, options);
      const isSelected = selectorOf(options, refs);
      const store = new RemoteStore(connect(options));
      const items: Resource[] = [];
      for (const ref of refs) {
        const object = await store.get(ref);
        if (!object) throw notFound(ref);
        items.push(object);
      }
      if (refs.length === 0) {
        for await (const page of pagesOf(store, kind, { namespace: options.namespace })) {
          items.push(...page.items.filter(isSelected));
        }
      }
      const result = refs.length === 1 ? items[0] : { apiVersion: "v1", kind: "List", items };
      const none = `There are no ${kind.plural}${options.selector ? " with these labels" : ""}.`;
      show(options, result, () => (items.length > 0 ? tableOf(kind, items) : [none]));
    });
}

function tableOf({ columns, namespaced }: Kind, items: readonly Resource[]): Line[] {
  const shown = [
    ...(namespaced ? [{ name: "Namespace", path: ".metadata.namespace" }] : []),
    { name: "Name", path: ".metadata.name" },
    ...columns.filter(({ path }) => items.some((item) => cellAt(item, path) !== "")),
  ];
  return table(
    [...shown.map(({ name }) => name.toUpperCase()), "AGE"],
    items.map((item) => [
      ...shown.map(({ path }) => cellAt(item, path)),
      formatAge(item.metadata.creationTimestamp),
    ]),
  );
}

export function deleteCommand(): Command {
  return clientCommand("delete", "delete resources", "berth delete pipeline balanced")
    .argument("<kind>", kindNames.join(", "))
    .argument("[name...]")
    .option("-n, --namespace <name>", "for kinds that have one")
    .option("-l, --selector <labels>", "in place of names, all objects with these labels")
    .action(async (word: string, names: string[], options: Options) => {
      const { kind, refs } = targetOf(word, names, options);
      const isSelected = selectorOf(options, refs);
      // A selector with no term in it would match every object.
      if (refs.length === 0 && !/\w/.test(options.selector ?? ""))
        throw new UsageError(`name the ${kind.kind} to delete, or give --selector`);
      const store = new RemoteStore(connect(options));
      for (const ref of refs) if (!(await store.get(ref))) throw notFound(ref);
      if (refs.length === 0) {
        const namespace = kind.namespaced ? (options.namespace ?? "default") : undefined;
        for await (const page of pagesOf(store, kind, { namespace })) {
          refs.push(...page.items.filter(isSelected).map((it) => refOf(kind, it)));
        }
      }
      if (refs.length === 0) throw new Error(`there are no ${kind.plural} with these labels`);
      const items: { kind: string; name: string; waitsFor: string[] }[] = [];
      for (const ref of refs) {
        await store.delete(ref);
        const waitsFor = (await store.get(ref))?.metadata.finalizers ?? [];
        items.push({ kind: kind.kind, name: ref.name, waitsFor });
      }
      show(options, { items }, () =>
        items.map(({ name, waitsFor }) => {
          const state =
            waitsFor.length > 0 ? `goes once ${waitsFor.join(", ")} is done` : "deleted";
          return `${kind.kind.toLowerCase()}/${name} ${state}`;
        }),
      );
    });
}
