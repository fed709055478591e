import { hasStatus, storedToken } from "../api/client.ts";
import { useCaller } from "../api/queries.ts";
import { Failure } from "../ui/states.tsx";
import { Frame } from "./frame.tsx";
import { Porch, SignIn } from "./sign-in.tsx";

/** Shows the console once the server has said who is looking. */
export function Gate() {
  const { data: caller, error, refetch } = useCaller();
  if (hasStatus(error, 401)) return <SignIn wasRevoked={storedToken.get() !== undefined} />;
  if (caller) return <Frame caller={caller} isConnected={!error} />;
  if (!error) return null;
  return (
    <Porch title="Berth cannot be reached">
      <Failure error={error} retry={refetch} />
    </Porch>
  );
}
