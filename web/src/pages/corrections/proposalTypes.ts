// What each type of correction asks for, beside its id and reason. The compiler holds the names against the API's.
import { answer, api, upload } from "../../api/client";
import type { BodyOf, QueryOf } from "../../api/types";
import type { paths } from "../../api/schema";
import type { FormValues } from "../../ui/FormDialog";

type TypeOf<Path> = Path extends `/v1/proposals/${infer Type}` ? Type : never;
export type ProposalType = TypeOf<keyof paths>;

type InputOf<Type extends ProposalType> =
  keyof BodyOf<`/v1/proposals/${Type}`> | keyof QueryOf<`/v1/proposals/${Type}`, "post">;

const posting = ["at", "allow_negative"] as const;
const ofBreaks = { required: ["breaks"], optional: ["amount", "account", ...posting] } as const;

export const proposalTypes = {
  adjust: { required: ["account", "amount"], optional: posting },
  reverse: { required: ["entry"], optional: posting },
  move: { required: ["entry"], optional: ["account", "to_account", "to_time", ...posting] },
  refund: ofBreaks,
  "write-off": ofBreaks,
  "reverse-import": { required: ["import"], optional: posting },
  "replace-import": { required: ["import"], optional: posting },
  bulk: { required: [], optional: ["rate", ...posting] },
  resettle: { required: ["day"], optional: posting },
  "reverse-night": { required: ["day"], optional: posting },
  reopen: { required: ["month"], optional: [] },
  rebuild: { required: [], optional: ["account", "positions"] },
  policy: { required: ["types"], optional: ["under"] },
} as const satisfies { [Type in ProposalType]: Record<"required" | "optional", readonly InputOf<Type>[]> };

export type ProposalInput = (typeof proposalTypes)[ProposalType]["required" | "optional"][number];

export const isFlag = (input: string) => input === "allow_negative" || input === "positions";
const isWholeNumber = (input: string) => input === "import" || input === "rate";

type TypeWithFile = "bulk" | "replace-import";

export function takesFile(type: ProposalType): type is TypeWithFile {
  return type === "bulk" || type === "replace-import";
}

/** The form was drawn from the table above, which the compiler cannot follow through its values. Hence `never`. */
function inputsOf(values: FormValues) {
  const typed = (name: string, text = "") =>
    isFlag(name) ? true : isWholeNumber(name) && /^\d+$/.test(text) ? parseInt(text) : text;
  return Object.fromEntries(Object.entries(values).map(([name, text]) => [name, typed(name, text)])) as never;
}

export function propose(type: Exclude<ProposalType, TypeWithFile>, values: FormValues) {
  return answer(api.POST(`/v1/proposals/${type}`, { body: inputsOf(values) }));
}

export function proposeWithFile(type: TypeWithFile, values: FormValues, file: File) {
  const query = inputsOf({ ...values, filename: file.name });
  return answer(api.POST(`/v1/proposals/${type}`, { params: { query }, ...upload(file) }));
}
