import '../common/disposable';
