import { onEveryHost } from "./hosts/suite.ts";
import { casesOf } from "./portable/api.ts";

onEveryHost("api", casesOf);
