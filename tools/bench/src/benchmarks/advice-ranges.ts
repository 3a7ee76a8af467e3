import { judged } from '../advice.ts';
import { STUDIES } from '../studies.ts';

export default judged(STUDIES.ranges);
