export { drawFlow } from './draw-flow';
