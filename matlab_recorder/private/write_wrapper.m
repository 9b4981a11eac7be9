function write_wrapper(folder, name, k)
% write_wrapper(folder, name, k)  Write the file that hands the calls of a name to the recorder.

file = fopen(fullfile(folder, [name, '.m']), 'w');
fprintf(file, 'function varargout = %s(varargin)\n', name);
fprintf(file, '%% A wrapper of slep_record. slep_record(''off'') removes it.\n');
fprintf(file, 'varargout = slep_record_call(''%s'', ''%s'', %d, nargout, varargin);\nend\n', ...
    strrep(folder, '''', ''''''), name, k);
fclose(file);
end
