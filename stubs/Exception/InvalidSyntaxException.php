<?php

declare(strict_types=1);

namespace Cassandra\Exception;

/** The CQL does not parse. */
class InvalidSyntaxException extends ValidationException {}
