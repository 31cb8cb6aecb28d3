import { onEveryHost } from "./hosts/suite.ts";
import { casesOf } from "./portable/ops.ts";

onEveryHost("ops", casesOf);
