function status = savepath()
status = str2double(getenv('MOCK_SAVEPATH'));
fprintf('savepath with %d of slep.\n', numel(strfind(path(), 'matlab_compat')));
end
