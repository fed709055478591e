import type { ResolveHook } from "node:module";

/** Lets a plugin anywhere import the Berth that is running, with nothing installed beside it. */
export const resolve: ResolveHook = (specifier, context, next) =>
  specifier === "berth-scheduler"
    ? next(specifier, { ...context, parentURL: import.meta.url })
    : next(specifier, context);
