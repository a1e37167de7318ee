<?php

declare(strict_types=1);

namespace Cassandra\Testing\Database;

use InvalidArgumentException;

/**
 * One statement of a `.cql` file. Files are split here, not by the node, since a real server takes one at a time.
 *
 * @internal
 */
final class ScriptStatement
{
    /** A comment, a string or a quoted name; or else a semicolon. A doubled quote reads as two strings, which will do. */
    private const DELIMITER = '~(--[^\r\n]*+|//[^\r\n]*+|/\*[^*]*+(?:\*(?!/)[^*]*+)*+\*/|\'[^\']*+\'|\$\$[^$]*+(?:\$(?!\$)[^$]*+)*+\$\$|"[^"]*+"|;)~';

    public string $cql = '';

    /** The statement without its comments, and with a plain word for each string or quoted name. */
    public string $outline = '';

    /** The file, and the line on which it starts. */
    public string $place = '';

    /** @return list<self> */
    public static function read(string $path): array
    {
        [$statements, $current, $line] = [[], new self(), 1];
        foreach (self::pieces($path) as $piece) {
            if ($piece === ';' && !$current->isOpenBatch()) {
                $statements[] = $current;
                $current = new self();
            } else {
                $current->append($piece, $path, $line);
                $line += self::lineEnds($piece);
            }
        }

        return array_values(array_filter(
            [...$statements, $current],
            static fn(self $statement): bool => $statement->cql !== '',
        ));
    }

    /** @return list<string> */
    private static function pieces(string $path): array
    {
        $text = is_file($path) && is_readable($path) ? file_get_contents($path) : false;
        if ($text === false) {
            $from = str_starts_with($path, '/') ? '' : ' from the working directory, ' . (string) getcwd();

            throw new InvalidArgumentException("Cannot read {$path}{$from}");
        }
        $text = (string) preg_replace('~^\xEF\xBB\xBF~', '', $text);

        return (
            preg_split(self::DELIMITER, $text, flags: PREG_SPLIT_DELIM_CAPTURE)
            ?: throw new InvalidArgumentException("Cannot read {$path}: " . preg_last_error_msg())
        );
    }

    private static function lineEnds(string $text): int
    {
        return substr_count(strtr($text, ["\r\n" => "\n", "\r" => "\n"]), "\n");
    }

    private function append(string $piece, string $path, int $line): void
    {
        $plain = (string) preg_replace(['~^(--|//|/\*).*~s', '~^([\'"]|\$\$).*~s'], [' ', ' x '], $piece);
        if ($this->cql === '') {
            if (trim($plain) === '') {
                return;
            }
            $this->place = "{$path}:" . ($line + self::lineEnds(substr($piece, 0, strspn($piece, " \t\r\n"))));
            $piece = ltrim($piece);
        }
        $this->cql .= $piece;
        $this->outline .= $plain;
    }

    private function isOpenBatch(): bool
    {
        return (
            preg_match('~^\s*begin\b~i', $this->outline) === 1
            && preg_match('~\bapply\s+batch$~i', substr(rtrim($this->outline), -100)) !== 1
        );
    }
}
