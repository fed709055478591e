import { z } from "zod";

export const queryFlag = z
  .stringbool({ truthy: ["true", "1", "all", ""], falsy: ["false", "0"] })
  .default(false);

export const queryCount = z
  .string()
  .regex(/^\d{1,9}$/, "must be a whole number")
  .transform(Number);
