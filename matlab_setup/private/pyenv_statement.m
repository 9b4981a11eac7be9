function text = pyenv_statement(setting)
% text = pyenv_statement(setting)  What a user can type to get that setting back.

text = sprintf('pyenv(''Version'', ''%s'', ''ExecutionMode'', ''%s'')', ...
    strrep(setting.executable, '''', ''''''), setting.mode);
end
