<?php

declare(strict_types=1);

namespace Cassandra\Exception;

/** The role lacks a permission. */
class UnauthorizedException extends ValidationException {}
