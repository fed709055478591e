import type { NodeMaintenance } from "../../api/types.ts";
import { Confirmed } from "../../ui/confirm.tsx";
import { Notice } from "../../ui/states.tsx";
import { ownRequestor, standingOf, withdraw } from "./requests.ts";

export function EndButton({ request }: Readonly<{ request: NodeMaintenance }>) {
  const { nodeName, requestorID, additionalRequestors = [] } = request.spec;
  const { isEmpty, isWaiting, isEnding } = standingOf(request);
  if (isEnding) return null;
  const [verb, question, effect] = isEmpty
    ? [
        "End maintenance",
        `Open ${nodeName} again?`,
        "It will take new workloads at once, so the work on it should be done.",
      ]
    : isWaiting
      ? [
          "Withdraw",
          `Withdraw the request for ${nodeName}?`,
          "It leaves the queue. Nothing has been moved for it.",
        ]
      : [
          "Cancel drain",
          `Cancel the drain of ${nodeName}?`,
          "No further move starts, and the host opens again. A migration under way runs out, and what has moved stays where it is.",
        ];
  return (
    <Confirmed verb={verb} question={question} act={() => withdraw(request)}>
      <p>{effect}</p>
      {requestorID !== ownRequestor && (
        <Notice tone="warn">This request is {requestorID}'s, who may be counting on it.</Notice>
      )}
      {additionalRequestors.length > 0 && (
        <Notice tone="info">
          It goes on while it is shared with {additionalRequestors.join(", ")}.
        </Notice>
      )}
    </Confirmed>
  );
}
